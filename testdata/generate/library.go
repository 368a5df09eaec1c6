package main

import "math"

// A reaction is an EXFOR code with the true curve that its data are drawn from.
type reaction struct {
	name  string // as x4eval prints it
	yield string // empty where there is only one kind
	code  string
	mb    func(energyMeV float64) float64
}

// rise climbs from zero at the onset to a plateau, half of which it reaches at halfMeV.
func rise(onsetMeV, halfMeV, power, plateauMb float64) func(float64) float64 {
	return func(energyMeV float64) float64 {
		x := math.Pow(max(energyMeV-onsetMeV, 0)/(halfMeV-onsetMeV), power)
		return plateauMb * x / (1 + x)
	}
}

// peak is a compound-nucleus bump, log-normal in the energy above the onset.
func peak(onsetMeV, peakMeV, width, peakMb float64) func(float64) float64 {
	return func(energyMeV float64) float64 {
		x := math.Log(max(energyMeV-onsetMeV, 0)/(peakMeV-onsetMeV)) / width
		return peakMb * math.Exp(-x*x/2)
	}
}

func sum(a, b func(float64) float64) func(float64) float64 {
	return func(energyMeV float64) float64 { return a(energyMeV) + b(energyMeV) }
}

var (
	be7   = reaction{"Ni-nat(p,x)Be-7", "", "28-NI-0(P,X)4-BE-7,,SIG", rise(35, 1200, 1.6, 13)}
	na22  = reaction{"Ni-nat(p,x)Na-22", "", "28-NI-0(P,X)11-NA-22,CUM,SIG", rise(60, 1150, 2.6, 3.4)}
	cr48  = reaction{"Ni-nat(p,x)Cr-48", "", "28-NI-0(P,X)24-CR-48,CUM,SIG", sum(rise(40, 150, 3, 0.7), peak(40, 550, 1.2, 1.1))}
	co58g = reaction{"Ni-nat(p,x)Co-58g", "", "28-NI-0(P,X)27-CO-58-G,,SIG", sum(rise(5, 30, 3, 6), peak(5, 52, 0.55, 24))}
	co58m = reaction{"Ni-nat(p,x)Co-58m", "", "28-NI-0(P,X)27-CO-58-M,,SIG", sum(rise(5, 30, 3, 10), peak(5, 52, 0.55, 42))}
	co58  = reaction{"Ni-nat(p,x)Co-58", "", "28-NI-0(P,X)27-CO-58,,SIG", sum(co58g.mb, co58m.mb)}
	ni57  = reaction{"Ni-nat(p,x)Ni-57", "", "28-NI-0(P,X)28-NI-57,CUM,SIG", sum(rise(12, 22, 3, 45), peak(12, 27, 0.6, 140))}
	co57  = reaction{"Ni-nat(p,x)Co-57", "independent", "28-NI-0(P,X)27-CO-57,IND,SIG", sum(rise(8, 16, 3, 55), peak(8, 21, 0.5, 300))}
	co57c = reaction{"Ni-nat(p,x)Co-57", "cumulative", "28-NI-0(P,X)27-CO-57,CUM,SIG", sum(co57.mb, ni57.mb)}
	sc44m = reaction{"Ni-nat(p,x)Sc-44m", "", "28-NI-0(P,X)21-SC-44-M,,SIG", rise(60, 350, 2.5, 6)}
	tc99m = reaction{"Mo-100(p,x)Tc-99m", "", "42-MO-100(P,2N)43-TC-99-M,,SIG", sum(rise(7.9, 12, 3, 18), peak(7.9, 15, 0.55, 250))}
	v48   = reaction{"Ti-nat(d,x)V-48", "", "22-TI-0(D,X)23-V-48,,SIG", sum(rise(2, 7, 3, 25), peak(2, 18, 0.4, 300))}
	ga66  = reaction{"Cu-nat(a,x)Ga-66", "", "29-CU-0(A,X)31-GA-66,,SIG", sum(rise(8, 13, 3, 15), peak(8, 16, 0.5, 450))}
	au196 = reaction{"Au-197(g,x)Au-196", "", "79-AU-197(G,N)79-AU-196,,SIG", sum(rise(8.1, 9, 2, 20), peak(8.1, 13.6, 0.35, 500))}
	na24  = reaction{"Al-27(n,x)Na-24", "", "13-AL-27(N,A)11-NA-24,,SIG", peak(4, 13, 0.42, 125)}
	u238  = reaction{"U-238(n,f)", "", "92-U-238(N,F),,SIG", sum(rise(0.4, 1.45, 5, 550), rise(5, 7.5, 2, 650))}
)

// An experiment is one entry. Its true errors are larger than those it states.
type experiment struct {
	year           int
	minMeV, maxMeV float64
	points         int
	scale          float64 // the error of its beam current, as a factor
	shiftMeV       float64 // the error of its lowest energy, fading toward its highest
	scatter        float64 // of its points, relative
	statedPercent  float64 // zero: the entry gives no uncertainty
	barns          bool    // the table is in keV and barns
	status         string
	reactions      []reaction
}

var experiments = []experiment{
	{year: 1997, minMeV: 90, maxMeV: 2600, points: 14, scale: 1.04, scatter: 0.05, statedPercent: 8, reactions: []reaction{be7, na22, cr48, co58, co57c}},
	{year: 2011, minMeV: 100, maxMeV: 2600, points: 8, scale: 0.93, scatter: 0.06, statedPercent: 9, reactions: []reaction{be7, na22, cr48, co58, co58g, co58m, co57, ni57}},
	{year: 2022, minMeV: 400, maxMeV: 3000, points: 4, scale: 1.01, scatter: 0.02, statedPercent: 5, reactions: []reaction{be7, na22, cr48, co58}},
	{year: 1978, minMeV: 200, maxMeV: 1600, points: 5, scale: 1.22, scatter: 0.12, status: "CURVE", reactions: []reaction{be7, na22, cr48}},
	{year: 1985, minMeV: 600, maxMeV: 1200, points: 3, scale: 10, scatter: 0.05, statedPercent: 10, reactions: []reaction{be7}}, // a slipped decimal point
	{year: 1990, minMeV: 800, maxMeV: 2600, points: 4, scale: 1.3, scatter: 0.05, statedPercent: 8, status: "SPSDD", reactions: []reaction{be7}},
	{year: 2008, minMeV: 17, maxMeV: 70, points: 16, scale: 1.06, shiftMeV: 0.4, scatter: 0.03, statedPercent: 8, reactions: []reaction{co58, co58g, co58m, co57, co57c, ni57}},
	{year: 2016, minMeV: 19, maxMeV: 120, points: 14, scale: 0.96, shiftMeV: -0.3, scatter: 0.04, statedPercent: 7, reactions: []reaction{co58, co58g, co58m, co57, co57c, ni57}},
	{year: 2003, minMeV: 800, maxMeV: 1600, points: 2, scale: 1, scatter: 0.05, statedPercent: 10, reactions: []reaction{sc44m}}, // too few to evaluate
	{year: 1991, minMeV: 9.5, maxMeV: 30, points: 18, scale: 1.2, shiftMeV: 0.3, scatter: 0.04, statedPercent: 10, reactions: []reaction{tc99m}},
	{year: 2012, minMeV: 9.5, maxMeV: 20, points: 12, scale: 0.97, scatter: 0.03, statedPercent: 7, reactions: []reaction{tc99m}},
	{year: 2015, minMeV: 10, maxMeV: 36, points: 15, scale: 0.92, shiftMeV: -0.2, scatter: 0.05, statedPercent: 9, reactions: []reaction{tc99m}},
	{year: 2001, minMeV: 5, maxMeV: 48, points: 20, scale: 1.05, shiftMeV: 0.2, scatter: 0.04, statedPercent: 9, reactions: []reaction{v48}},
	{year: 2014, minMeV: 6, maxMeV: 24, points: 10, scale: 0.97, scatter: 0.03, statedPercent: 6, reactions: []reaction{v48}},
	{year: 2000, minMeV: 10, maxMeV: 38, points: 16, scale: 0.98, scatter: 0.05, statedPercent: 9, reactions: []reaction{ga66}},
	{year: 1987, minMeV: 9, maxMeV: 22, points: 24, scale: 1.03, scatter: 0.04, statedPercent: 6, reactions: []reaction{au196}},
	{year: 1975, minMeV: 7, maxMeV: 19, points: 15, scale: 1.06, scatter: 0.04, statedPercent: 5, barns: true, reactions: []reaction{na24}},
	{year: 2007, minMeV: 8, maxMeV: 15, points: 9, scale: 0.99, scatter: 0.015, statedPercent: 3, reactions: []reaction{na24}},
	{year: 1993, minMeV: 1, maxMeV: 20, points: 30, scale: 1.02, scatter: 0.02, statedPercent: 3, barns: true, reactions: []reaction{u238}},
	{year: 2018, minMeV: 1.2, maxMeV: 18, points: 20, scale: 0.985, scatter: 0.015, statedPercent: 2.5, barns: true, reactions: []reaction{u238}},
}
