package exfor

import (
	"fmt"
	"iter"
	"strings"
)

// MaxReactionDepth limits the nesting of a REACTION code.
const MaxReactionDepth = 32

var errTooDeep = fmt.Errorf("%w: REACTION nests more than %d deep", ErrLimit, MaxReactionDepth)

// A Reaction is a REACTION code (IAEA-NDS-207, chapter 6): either one reaction,
//
//	SF1(SF2,SF3)SF4,SF5,SF6,SF7,SF8,SF9
//
// or a combination of Terms, with every other field empty.
type Reaction struct {
	Target     string // SF1, such as "28-NI-0"
	Projectile string // SF2
	Process    string // SF3, such as "2N+P" or "X"
	Product    string // SF4
	Branch     string // SF5, such as "(CUM)/M+"
	Parameter  string // SF6, such as "SIG"
	Particle   string // SF7
	Modifier   string // SF8
	DataType   string // SF9

	Terms     []Reaction
	Operators []string // between the terms: "+", "-", "*", "/", "//" or "="
}

// ParseReaction reads a code, with or without its outermost parentheses.
// Its errors wrap [ErrSyntax] or [ErrLimit].
func ParseReaction(code string) (Reaction, error) {
	return parseReaction(strings.ReplaceAll(code, " ", ""), 1)
}

func parseReaction(code string, depth int) (Reaction, error) {
	if depth > MaxReactionDepth {
		return Reaction{}, errTooDeep
	}
	if !strings.HasPrefix(code, "(") {
		return parseSingleReaction(code)
	}
	var sum Reaction
	for {
		inside, rest, ok := CutParenthesised(code)
		if !ok {
			return Reaction{}, fmt.Errorf("%w: REACTION has no complete term at %.40q", ErrSyntax, code)
		}
		term, err := parseReaction(inside, depth+1)
		if err != nil || rest == "" && sum.Terms == nil {
			return term, err
		}
		if sum.Terms = append(sum.Terms, term); rest == "" {
			return sum, nil
		}
		operator := rest[:1]
		if strings.HasPrefix(rest, "//") {
			operator = "//"
		} else if !strings.ContainsAny(operator, "+-*/=") {
			return Reaction{}, fmt.Errorf("%w: REACTION has no operator at %.40q", ErrSyntax, rest)
		}
		sum.Operators, code = append(sum.Operators, operator), rest[len(operator):]
	}
}

func parseSingleReaction(code string) (r Reaction, err error) {
	target, rest, _ := strings.Cut(code, "(")
	inside, quantity, closed := strings.Cut(rest, ")")
	projectile, process, both := strings.Cut(inside, ",")
	_, after, balanced := CutParenthesised("(" + code + ")")
	fields := strings.SplitN(quantity, ",", 7)
	if !closed || !both || !balanced || after != "" || target == "" || len(fields) > 6 {
		return r, fmt.Errorf("%w: REACTION %.60q is not TARGET(PROJECTILE,PROCESS)PRODUCT,QUANTITY", ErrSyntax, code)
	}
	r.Target, r.Projectile, r.Process = target, projectile, process
	for i, field := range []*string{&r.Product, &r.Branch, &r.Parameter, &r.Particle, &r.Modifier, &r.DataType}[:len(fields)] {
		*field = fields[i]
	}
	return r, nil
}

// CutParenthesised splits text that opens with "(" at the matching ")".
func CutParenthesised(text string) (inside, rest string, ok bool) {
	if !strings.HasPrefix(text, "(") {
		return "", text, false
	}
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return text[1:i], text[i+1:], true
			}
		}
	}
	return "", text, false
}

// Singles yields the single reactions of a combination, or else the reaction itself.
func (r Reaction) Singles() iter.Seq[Reaction] {
	return func(yield func(Reaction) bool) {
		if r.Terms == nil {
			yield(r)
		}
		for _, term := range r.Terms {
			for single := range term.Singles() {
				if !yield(single) {
					return
				}
			}
		}
	}
}

// String gives the code with its outermost parentheses.
func (r Reaction) String() string {
	if r.Terms == nil {
		quantity := strings.Join([]string{r.Product, r.Branch, r.Parameter, r.Particle, r.Modifier, r.DataType}, ",")
		return "(" + r.Target + "(" + r.Projectile + "," + r.Process + ")" + strings.TrimRight(quantity, ",") + ")"
	}
	var code strings.Builder
	for i, term := range r.Terms {
		if i > 0 {
			code.WriteString(r.Operators[i-1])
		}
		code.WriteString(term.String())
	}
	return "(" + code.String() + ")"
}
