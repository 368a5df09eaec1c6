package curate

import (
	"strconv"

	"github.com/x4eval/x4eval/exfor/nuclear"
)

// A part is the rows of a table that belong to one product.
type part struct {
	product  nuclear.Nuclide
	excluded string
	rows     []int
}

// products splits the table by product. In a table of many, a product whose
// value is blank in every row belongs to another pointer.
func (t *term) products(s *sheet) []part {
	if !t.variable {
		all := part{product: t.reaction.Product, rows: make([]int, s.rows)}
		for i := range all.rows {
			all.rows[i] = i
		}
		return []part{all}
	}
	type key struct {
		product  nuclear.Nuclide
		excluded string
	}
	var parts []part
	index := map[key]int{}
	element, mass, isomer := s.field("ELEMENT"), s.field("MASS"), s.field("ISOMER")
	values := s.field("DATA", "DATA-CM", "DATA-APRX", "DATA-MAX", "DATA-MIN")
	for row := range s.rows {
		if !values.at(row).ok {
			continue
		}
		var k key
		k.product, k.excluded = rowProduct(element.at(row), mass.at(row), isomer.at(row))
		if _, seen := index[k]; !seen {
			index[k], parts = len(parts), append(parts, part{product: k.product, excluded: k.excluded})
		}
		parts[index[k]].rows = append(parts[index[k]].rows, row)
	}
	return parts
}

func rowProduct(element, mass, isomer cell) (product nuclear.Nuclide, excluded string) {
	whole := func(c cell, low, high float64) bool {
		return c.ok && c.value >= low && c.value <= high && c.value == float64(int(c.value))
	}
	if !whole(element, 1, 118) || !whole(mass, element.value, 999) {
		return product, reasonNoProduct
	}
	product = nuclear.Nuclide{Z: int(element.value), A: int(mass.value)}
	switch {
	case whole(isomer, 0, 3):
		product.State = nuclear.Ground + nuclear.State(isomer.value)
	case isomer.ok:
		excluded = "an unknown state (ISOMER " + strconv.FormatFloat(isomer.value, 'g', -1, 64) + ")"
	}
	return product, excluded
}
