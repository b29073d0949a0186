package view_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"cellarer/host/store/storetest"
)

// Neither measure is the sum of its parts, so only totals that are worked out from the entities agree.
func TestAPivotAgreesWithItsEntities(t *testing.T) {
	type sale struct {
		stage          string
		client, amount int
		urgent         string
	}
	stages := map[string]string{"'lead'": "Lead", "'offer'": "Bid", "'won'": "Won", "NULL": "(none)"}
	rows, columns := []string{"'lead'", "'offer'", "'won'", "NULL", ""}, []string{"false", "true", "NULL", ""}
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		s := newShop(t, engine)
		s.put(`"name": "x", "type": "pivot", "entity_type": "sale", "group_by": ["stage", "urgent"], "limit": 3,
			"measures": ["count(distinct client_id)", "round(avg(amount))"]`)
		for seed := range uint64(5) {
			random, script := rand.New(rand.NewPCG(seed, 0)), "DELETE FROM sale;"
			var sales []sale
			for id := range 20 {
				// The first four give every row and column a sale.
				one := sale{rows[id%4], 1 + random.IntN(3), 1 + random.IntN(900), columns[id%3]}
				if id >= 4 {
					one.stage, one.urgent = rows[random.IntN(4)], columns[random.IntN(3)]
				}
				sales = append(sales, one)
				script += fmt.Sprintf("INSERT INTO sale (id, name, stage, client_id, amount, urgent) VALUES (%d, '', %s, %d, %d, %s);", id, one.stage, one.client, one.amount, one.urgent)
			}
			storetest.Exec(t, s.source, script)
			var lines []string
			for _, stage := range rows {
				line := []string{stages[stage]}
				for _, urgent := range columns {
					clients, sum, n := map[int]bool{}, 0, 0
					for _, one := range sales {
						if (stage == "" || one.stage == stage) && (urgent == "" || one.urgent == urgent) {
							clients[one.client], sum, n = true, sum+one.amount, n+1
						}
					}
					if n == 0 {
						line = append(line, "", "")
					} else {
						line = append(line, strconv.Itoa(len(clients)), big.NewRat(int64(sum), int64(n)).FloatString(0))
					}
				}
				lines = append(lines, strings.Join(line, "|"))
			}
			first := s.admin.Get("/shop/pages/p").Want(200, "Stage No Yes (none) Total", "The totals also count what is not shown.")
			want(t, first, "tbody tr", lines[:3]...)
			want(t, first, "tfoot tr", "Total"+lines[4])
			want(t, follow(t, s.admin, first, "#view-x.page-next"), "tbody tr", lines[3])
		}
	})
}

func TestAPivotsSortOrdersRowsAndColumns(t *testing.T) {
	s := newShop(t, storetest.SQLite)
	s.put(`"type": "pivot", "entity_type": "sale", "filter": "amount > 0", "group_by": ["client_id", "month(sold) as m"],
		"measures": ["sum(amount) as total"], "sort": ["m desc", "3 desc"], "having": "total != 100"`)
	want(t, s.admin.Get("/shop/pages/p").Want(200, "The totals also count"), "tr",
		"Client|Mar 2026|Jan 2026|Total", "Zeta||1,200.50|1,300.50", "Mira|900.00||900.00", "Alfa <b>||40.00|40.00", "Total|1,000.00|1,240.50|2,240.50")
}
