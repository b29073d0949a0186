package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

const (
	employees     = 50
	products      = 2000
	vocabulary    = 5000
	ordersPerHead = 20
	shopDays      = 1096
	smallestShop  = employees * ordersPerHead
)

var statuses = []string{"open", "paid", "shipped", "cancelled"}

// shop is the benchmark's data. It is kept in memory as well as in the
// databases, so that the right answer to any call is known without asking SQL.
// An entity's id is its index plus one.
type shop struct {
	customers int
	orders    []order
	words     []string
	days      []string
	// byCustomer and byOwner hold order ids, oldest first.
	byCustomer map[int][]int
	byOwner    map[int][]int
}

// order holds no pointer, so a million of them cost the load generator's
// garbage collector nothing.
type order struct {
	customer, product, cents int32
	day                      int16
	status, quantity, length uint8
	words                    [10]uint16
}

func newShop(orders int) *shop {
	s := &shop{customers: orders / ordersPerHead, byCustomer: map[int][]int{}, byOwner: map[int][]int{}}
	for n := range vocabulary {
		s.words = append(s.words, word(n))
	}
	for day := range shopDays {
		s.days = append(s.days, time.Date(2023, time.January, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly))
	}
	s.orders = s.drawOrders(rand.New(rand.NewPCG(1, 1)), orders)
	for i := range s.orders {
		s.orders[i].day = int16(i * shopDays / orders)
		customer := int(s.orders[i].customer)
		s.byCustomer[customer] = append(s.byCustomer[customer], i+1)
		s.byOwner[ownerOf(customer)] = append(s.byOwner[ownerOf(customer)], i+1)
	}
	return s
}

// drawOrders makes orders of the shop's last day.
func (s *shop) drawOrders(random *rand.Rand, n int) []order {
	frequency := rand.NewZipf(random, 1.01, 1, vocabulary-1)
	orders := make([]order, n)
	for i := range orders {
		o := &orders[i]
		o.customer, o.product = 1+random.Int32N(int32(s.customers)), 1+random.Int32N(products)
		o.day, o.status = shopDays-1, uint8(random.IntN(len(statuses)))
		o.quantity, o.length = uint8(1+random.IntN(9)), uint8(6+random.IntN(5))
		o.cents = int32(o.quantity) * priceOf(o.product)
		for w := range o.length {
			o.words[w] = uint16(frequency.Uint64())
		}
	}
	return orders
}

// word spells a number in three syllables. All words have the same length, so a
// search by substring, by prefix and by whole word find the same orders.
func word(n int) string {
	const consonants, vowels = "bdfgklmnprstvz", "aeiou"
	var letters []byte
	for n = n * 7919; len(letters) < 6; n /= len(consonants) * len(vowels) {
		letters = append(letters, consonants[n%len(consonants)], vowels[n/len(consonants)%len(vowels)])
	}
	return string(letters)
}

func ownerOf(customer int) int { return 1 + customer%employees }

func priceOf(product int32) int32 { return 199 + product*7919%20000 }

func customerName(id int) string { return fmt.Sprintf("Customer %s %d", word(id), id) }

func amount(cents int64) float64 { return float64(cents) / 100 }

// orderColumns are the columns of an order but its id, in the order of values.
var orderColumns = []string{"customer_id", "owner_id", "product_id", "status", "ordered_on", "quantity", "total", "note"}

func (s *shop) values(o order) []any {
	note := make([]string, o.length)
	for i := range note {
		note[i] = s.words[o.words[i]]
	}
	return []any{
		int(o.customer), ownerOf(int(o.customer)), int(o.product), statuses[o.status],
		s.days[o.day], int(o.quantity), amount(int64(o.cents)), strings.Join(note, " "),
	}
}

// table is one table of the shop, for loading.
type table struct {
	name    string
	columns []string
	rows    int
	row     func(id int) []any
}

func (s *shop) tables() []table {
	return []table{
		{"employees", []string{"name"}, employees, func(id int) []any { return []any{"Employee " + word(id)} }},
		{"customers", []string{"name", "owner_id"}, s.customers, func(id int) []any { return []any{customerName(id), ownerOf(id)} }},
		{"products", []string{"name", "price"}, products, func(id int) []any {
			return []any{"Product " + word(id), amount(int64(priceOf(int32(id))))}
		}},
		{"orders", orderColumns, len(s.orders), func(id int) []any { return s.values(s.orders[id-1]) }},
	}
}

// shopTables is the schema for both engines; %[1]s is the type of a key.
const shopTables = `
CREATE TABLE employees (id %[1]s PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE customers (id %[1]s PRIMARY KEY, name TEXT NOT NULL, owner_id INTEGER NOT NULL REFERENCES employees);
CREATE TABLE products (id %[1]s PRIMARY KEY, name TEXT NOT NULL, price DECIMAL(10, 2) NOT NULL);
CREATE TABLE orders (
  id %[1]s PRIMARY KEY,
  customer_id INTEGER NOT NULL REFERENCES customers,
  owner_id INTEGER NOT NULL REFERENCES employees,
  product_id INTEGER NOT NULL REFERENCES products,
  status TEXT NOT NULL,
  ordered_on DATE NOT NULL,
  quantity INTEGER NOT NULL,
  total DECIMAL(10, 2) NOT NULL,
  note TEXT NOT NULL
);`

const shopIndexes = `
CREATE INDEX customers_owner ON customers (owner_id);
CREATE INDEX orders_customer ON orders (customer_id, ordered_on);
CREATE INDEX orders_owner ON orders (owner_id);
CREATE INDEX orders_product ON orders (product_id);
ANALYZE;`
