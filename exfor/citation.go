package exfor

import (
	"regexp"
	"strconv"
	"strings"
)

// A Citation says where an experiment was published. A field is empty where the entry is silent.
type Citation struct {
	Title     string
	Authors   []string
	Reference string // the main one, as coded: "J,NIM/B,527,17,2022"
	Year      int
	DOI       string // of the main reference
}

// Citation reads subentry 001, and for what that lacks, the first subentry that has it.
func (e *Entry) Citation() Citation {
	var c Citation
	var title []string
	for _, item := range e.firstWith("TITLE") {
		// A line of a title may begin with a parenthesis, and is no code for that.
		if item.Code != "" {
			title = append(title, "("+item.Code+")")
		}
		title = append(title, strings.Fields(item.Text)...)
	}
	c.Title = strings.Join(title, " ")
	if items := e.firstWith("AUTHOR"); len(items) > 0 {
		for name := range strings.SplitSeq(items[0].Code, ",") {
			if name = strings.TrimSpace(name); name != "" {
				c.Authors = append(c.Authors, name)
			}
		}
	}
	for _, item := range e.firstWith("REFERENCE") {
		if item.Code != "" {
			c.Reference = mainReference(item.Code)
			c.Year = year(c.Reference[strings.LastIndexByte(c.Reference, ',')+1:])
			if match := doi.FindStringSubmatch(item.Text); match != nil {
				c.DOI = match[1]
			}
			break
		}
	}
	return c
}

var doi = regexp.MustCompile(`(?i)doi: ?(10\.\d+/\S*[^\s.,;])`)

func (e *Entry) firstWith(keyword string) (items []Item) {
	for _, subentry := range e.Subentries {
		for item := range subentry.Bib.All(keyword) {
			items = append(items, item)
		}
		if len(items) > 0 {
			break
		}
	}
	return items
}

// mainReference gives the first of several names for one document, "(A)=(B)".
func mainReference(code string) string {
	if first, _, several := strings.Cut(code, ")=("); several {
		return strings.TrimPrefix(first, "(")
	}
	return code
}

// year reads a reference's date, which is yyyy, yyyymm or yyyymmdd. Old copies leave out the century.
func year(date string) int {
	date = strings.Trim(date, " ()")
	if !madeOf(date, digits) || len(date) < 2 {
		return 0
	}
	if len(date) >= 4 && (date[:2] == "19" || date[:2] == "20") {
		year, _ := strconv.Atoi(date[:4])
		return year
	}
	year, _ := strconv.Atoi(date[:2])
	return 1900 + year
}
