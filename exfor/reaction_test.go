package exfor

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestParseReactionFields(t *testing.T) {
	got, err := ParseReaction("(28-NI-0(P,2N+P)27-CO-58-G,(CUM)/M+,SIG,G,(A),EXP)")
	want := Reaction{
		Target: "28-NI-0", Projectile: "P", Process: "2N+P", Product: "27-CO-58-G",
		Branch: "(CUM)/M+", Parameter: "SIG", Particle: "G", Modifier: "(A)", DataType: "EXP",
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestParseReactionCombinations(t *testing.T) {
	const a, b = "(26-FE-56(N,N+P)25-MN-55-M1+M2,,SIG/RAT)", "(92-U-235(N,F),,SIG)"
	for _, c := range []struct {
		code      string
		operators []string
		singles   int
	}{
		{a + "/" + b, []string{"/"}, 2},
		{a + "//" + b, []string{"//"}, 2},
		{a + "+ " + b + "-" + b, []string{"+", "-"}, 3},
		{"(" + a + "+" + b + ")=(" + b + "*" + b + ")", []string{"="}, 4},
	} {
		r, err := ParseReaction(c.code)
		if singles := slices.Collect(r.Singles()); err != nil || !slices.Equal(r.Operators, c.operators) || len(singles) != c.singles {
			t.Errorf("%s: operators %q, %d reactions, %v", c.code, r.Operators, len(singles), err)
		}
	}
}

func TestParseReactionRefuses(t *testing.T) {
	const good = "(92-U-235(N,F),,SIG)"
	for _, code := range []string{"", "()", "92-U-235", "92-U-235(N),,SIG", good + good, good + "+", good + "?" + good, "(" + good, "1-H-1(N,EL),,SIG,,,,"} {
		if _, err := ParseReaction(code); !errors.Is(err, ErrSyntax) {
			t.Errorf("%q: %v", code, err)
		}
	}
	nested := func(depth int) string { return strings.Repeat("(", depth-2) + good + strings.Repeat(")", depth-2) }
	if _, err := ParseReaction(nested(MaxReactionDepth)); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if _, err := ParseReaction(nested(MaxReactionDepth + 1)); !errors.Is(err, ErrLimit) {
		t.Errorf("past the limit: %v", err)
	}
}

func FuzzParseReaction(f *testing.F) {
	f.Add("28-NI-0(P,X)11-NA-22,(CUM),SIG")
	f.Add("((1-H-1(6-C-12,X)4-BE-7,,SIG)=(6-C-12(P,X)4-BE-7,,SIG))//(92-U-235(N,F),,SIG)")
	f.Fuzz(func(t *testing.T, code string) {
		r, err := ParseReaction(code)
		if err != nil {
			return
		}
		if again, err := ParseReaction(r.String()); !errors.Is(err, ErrLimit) && !cmp.Equal(r, again) {
			t.Fatalf("%q prints as %s, which reads as %+v (%v)", code, r, again, err)
		}
	})
}
