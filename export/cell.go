package export

import (
	"regexp"
	"strconv"
	"strings"
)

// Cell returns text that a spreadsheet won't take for a formula. It is for
// text only: a negative number would become text too.
func Cell(text string) string {
	if trimmed := strings.TrimSpace(text); trimmed != "" && strings.ContainsRune("=+-@", rune(trimmed[0])) {
		return "'" + text
	}
	return text
}

// formulaStart finds where a spreadsheet would begin a cell with a formula,
// whether it splits lines at commas or at semicolons.
var formulaStart = regexp.MustCompile(`([,;] ?)([=+@-])`)

// oneLine gives text with no line break, tab, or formula after a separator.
func oneLine(text string) string {
	text = strings.Join(strings.Fields(strings.ReplaceAll(text, `"`, "'")), " ")
	if strings.ContainsAny(text, "=+@-") && strings.ContainsAny(text, ",;") {
		return formulaStart.ReplaceAllString(text, "$1'$2")
	}
	return text
}

// AppendComment appends text as one `#` line of a CSV file.
func AppendComment(line []byte, text string) []byte {
	return append(append(append(line, "# "...), oneLine(text)...), '\n')
}

// appendText appends a CSV cell. Unlike encoding/csv it also quotes '#', where
// pandas would otherwise start a comment.
func appendText(line []byte, text string) []byte {
	text = Cell(oneLine(text))
	if strings.ContainsAny(text, ",;#") {
		return append(append(append(line, '"'), text...), '"')
	}
	return append(line, text...)
}

// digits is the precision of every table. It is ENDF's, so that tables and tapes agree.
const digits = 7

// appendNumbers appends each number as a further CSV cell.
func appendNumbers(line []byte, numbers ...float64) []byte {
	for _, x := range numbers {
		line = strconv.AppendFloat(append(line, ','), x, 'g', digits, 64)
	}
	return line
}

// Round gives x as the tables print it.
func Round(x float64) float64 {
	var buffer [24]byte
	rounded, _ := strconv.ParseFloat(string(strconv.AppendFloat(buffer[:0], x, 'e', digits-1, 64)), 64)
	return rounded
}
