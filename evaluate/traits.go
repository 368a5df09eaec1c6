package evaluate

import (
	"math"

	"github.com/x4eval/x4eval/exfor/nuclear"
)

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// logExcess gives ln(a/b) where that is positive, and otherwise zero.
func logExcess(a, b float64) float64 {
	if a <= b {
		return 0
	}
	return math.Log(a / b)
}

// massNumber gives the target's A; for a natural element, that of the valley of stability.
func massNumber(target nuclear.Nuclide) float64 {
	if target.A > 0 {
		return float64(target.A)
	}
	z := float64(max(target.Z, 1))
	return z * (2 + 0.007*z)
}

func reactionTraits(problem Problem, firstMeV float64) (t traits) {
	r, a := problem.Reaction, massNumber(problem.Reaction.Target)
	t[always] = 1
	t[byNeutron] = indicator(r.Projectile == nuclear.Neutron)
	t[byPhoton] = indicator(r.Projectile == nuclear.Gamma)
	t[byDeuteron] = indicator(r.Projectile == nuclear.Deuteron || r.Projectile == nuclear.Triton)
	t[byHelium] = indicator(r.Projectile == nuclear.Helion || r.Projectile == nuclear.Alpha)
	t[noThreshold] = indicator(r.Projectile == nuclear.Neutron && (!r.HasProduct() || r.Product.Z == r.Target.Z && problem.ThresholdMeV == 0))
	t[isTotal] = indicator(!r.HasProduct() && r.Channel != nuclear.Fission)
	t[isFission] = indicator(!r.HasProduct() && r.Channel == nuclear.Fission)
	t[isOneState] = indicator(r.Product.State != nuclear.AllStates)
	t[isNatural] = indicator(r.Target.A == 0)
	t[lightness], t[heaviness] = min(logExcess(40, a), 2), logExcess(a, 40)
	if r.HasProduct() {
		protons, neutrons := ejected(r)
		in := r.Projectile.Nuclide()
		t[farProduct] = min(logExcess(protons+neutrons, 3), 3)
		t[isCapture] = indicator(protons+neutrons == 0)
		t[onlyNeutronsOut] = indicator(protons == 0 && neutrons > 0)
		t[neutronInNeutronsOut] = t[byNeutron] * t[onlyNeutronsOut]
		t[alphaOut] = indicator(protons >= 2 && neutrons >= 2)
		t[knockOut] = indicator(protons >= float64(in.Z) && protons <= float64(in.Z)+1 && protons+neutrons > float64(in.A) && protons+neutrons <= float64(in.A)+3)
		t[isFragment] = indicator(isFragmentOf(r))
	}
	t[headroom] = math.Log(max(1-max(problem.ThresholdMeV, problem.LightThresholdMeV)/firstMeV, 0.05))
	return t
}

// describeDataset adds the traits of a dataset, which is one of so many in its experiment.
func (t *traits) describeDataset(s series, summary stated, siblings int) {
	if s.Year != 0 {
		t[age] = clamp(float64(2000-s.Year)/30, -0.8, 1.7)
	}
	if summary.typical > 0 {
		t[statedUnc] = math.Log(clamp(summary.typical, 0.01, 0.5) / 0.1)
	}
	t[neutronAge], t[neutronStatedUnc] = t[byNeutron]*t[age], t[byNeutron]*t[statedUnc]
	t[noUnc], t[hasCorrelated], t[fromFigure] = indicator(summary.typical == 0), indicator(summary.correlated > 0), indicator(s.FromFigure)
	t[setCount] = math.Log(min(float64(siblings), 12))
	t[pointCount] = math.Log(min(float64(len(s.points)), 60) / 8)
}

func (t *traits) describeEnergy(energyMeV float64, channel opening) {
	excitation := channel.logExcitation(energyMeV)
	t[early], t[late] = clamp(math.Log(8)-excitation, 0, 3), clamp(excitation-math.Log(20), 0, 2)
	t[below3MeV] = min(logExcess(3, energyMeV), 4)
	// Past 10 GeV there are too few data to learn from.
	capped := min(energyMeV, 1e4)
	t[above30MeV], t[above150MeV], t[above1GeV] = logExcess(capped, 30), logExcess(capped, 150), logExcess(capped, 1000)
	t[near14MeV] = t[byNeutron] * clamp(2-math.Abs(energyMeV-14.25)/0.9, 0, 1)
}
