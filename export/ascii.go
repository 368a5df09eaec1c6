package export

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// spellings are for the signs and letters that aren't a Latin letter with an accent.
var spellings = strings.NewReplacer(
	"σ", "sigma", "α", "alpha", "γ", "gamma", "±", "+-", "×", "x", "−", "-", "–", "-", "’", "'",
	"ß", "ss", "ø", "o", "Ø", "O", "ł", "l", "Ł", "L", "ı", "i", "đ", "d", "Đ", "D", "æ", "ae", "Æ", "Ae",
)

// ASCII spells text as EXFOR and ENDF must, without accents.
func ASCII(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Mn, r):
			return -1
		case unicode.IsControl(r):
			return ' '
		case r > unicode.MaxASCII:
			return '?'
		}
		return r
	}, norm.NFKD.String(spellings.Replace(text)))
}
