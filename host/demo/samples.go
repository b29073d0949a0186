package demo

import (
	"maps"
	"slices"
	"time"

	"cellarer/sdk/abi"
)

var deals = []struct {
	name, stage string
	customer    int
	amount      string
	chance      int
	// inDays is when the next step is due.
	inDays    int
	interests []string
}{
	{"Breakfast teas for 80 rooms", "lead", 2, "4800", 20, 2, []string{"tea"}},
	{"Second espresso bar", "lead", 16, "7350", 10, 9, []string{"coffee", "equipment"}},
	{"Christmas market stall", "lead", 9, "1260.50", 20, 15, []string{"tea"}},
	{"Matcha on the summer menu", "lead", 33, "940", 30, 22, []string{"tea"}},
	{"Single-origin filter menu", "tasting", 1, "3120", 40, 1, []string{"coffee"}},
	{"Afternoon tea service", "tasting", 22, "5600", 50, 3, []string{"tea"}},
	{"Decaf for the night train", "tasting", 14, "2075.25", 40, 10, []string{"coffee"}},
	{"Grinders for three branches", "offer", 4, "2334", 70, 0, []string{"equipment"}},
	{"A year of house espresso", "offer", 18, "9096", 60, 8, []string{"coffee"}},
	{"Conference catering", "offer", 27, "3890", 80, 16, []string{"tea", "coffee"}},
	{"Tearoom reopening", "won", 5, "2710.80", 100, -2, []string{"tea", "equipment"}},
	{"Terrace season", "won", 21, "4425", 100, 11, []string{"coffee"}},
}

var descriptions = map[int]map[string]string{
	1: {"en": "Malty and strong; takes milk well.", "cs": "Sladový a silný, dobrý s mlékem.", "et": "Linnaseline ja kange, sobib piimaga."},
	3: {"en": "Steamed green tea with a grassy scent.", "cs": "Pařený zelený čaj s travnatou vůní.", "et": "Aurutatud roheline tee, rohuse lõhnaga."},
	8: {"en": "Light roast with jasmine and lemon.", "cs": "Světle pražená, s jasmínem a citronem.", "et": "Hele röst, jasmiini ja sidruniga."},
}

// Samples returns the arguments of the write_entities that fills what [Design] has added.
func Samples(today time.Time) *abi.Write {
	var write abi.Write
	for _, d := range deals {
		write.Changes = append(write.Changes, abi.Change{Op: abi.OpCreate, Type: "deal", Values: map[string]any{
			"name": d.name, "stage": d.stage, "customer": d.customer, "amount": d.amount, "chance": d.chance, "interests": d.interests,
			"next_step_on": today.AddDate(0, 0, d.inDays).Format(time.DateOnly),
		}})
	}
	write.Changes[0].Values["notes"] = "<p>The head waiter wants:</p><ul><li>a <strong>strong</strong> black tea,</li><li>one green tea,</li><li>delivery before 7:00.</li></ul>"
	for _, product := range slices.Sorted(maps.Keys(descriptions)) {
		write.Changes = append(write.Changes, abi.Change{Op: abi.OpUpdate, Type: "product", ID: product, Values: map[string]any{"about": descriptions[product]}})
	}
	return &write
}
