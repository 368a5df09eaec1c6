package store

import "strings"

// A Publication is an entry that has cross sections, as a list of search results shows it.
type Publication struct {
	Entry, Authors, Title, Reference string
	Year                             int
}

// EntriesBy finds those with an author whose name holds the text, in any case. The newest come first.
func (s *Snapshot) EntriesBy(author string) (found []Publication, err error) {
	var p Publication
	err = s.each(`SELECT entry, authors, title, reference, year FROM entries AS e
		WHERE instr(lower(authors), ?) AND EXISTS (
			SELECT 1 FROM measurements WHERE subentry BETWEEN e.entry || '000' AND e.entry || '999' AND projectile != '')
		ORDER BY year DESC, entry`,
		[]any{strings.ToLower(author)}, []any{&p.Entry, &p.Authors, &p.Title, &p.Reference, &p.Year}, func() error {
			found = append(found, p)
			return nil
		})
	return found, err
}
