package demo

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	_ "modernc.org/sqlite" // The "sqlite" driver.
)

// Database is the name under which the sample company is served.
const Database = "demo"

//go:embed company.sql
var companySQL string

const (
	tradingDays = 730
	// The last customer and the discontinued product are left without orders,
	// so that questions about what is missing have an answer.
	orderingCustomers = 44
	soldProducts      = 17
)

var notes = []string{
	"Deliver before 8:00, by the back door.",
	"Urgent: the festival starts on Friday.",
	"The last delivery arrived with a damaged box.",
	"Asked for samples of the new harvest.",
	"Send the invoice to the head office.",
	"Grind for a cafetière, please.",
}

// Create writes the sample company to a new SQLite file. Its orders end on the
// day before today, and the same day always gives the same data.
func Create(ctx context.Context, path string, today time.Time) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return fmt.Errorf("create the sample company: %w", err)
	}
	if err := errors.Join(file.Close(), fill(ctx, path, today)); err != nil {
		return errors.Join(fmt.Errorf("write the sample company: %w", err), os.Remove(path))
	}
	return nil
}

func fill(ctx context.Context, path string, today time.Time) error {
	db, err := sql.Open("sqlite", path)
	if err != nil {
		return err
	}
	defer db.Close()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // It fails after the commit.
	if _, err := tx.ExecContext(ctx, companySQL); err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(1, 2))
	for age := tradingDays; age > 0; age-- {
		opening := time.Date(today.Year(), today.Month(), today.Day()-age, 8, 0, 0, 0, time.UTC)
		for n := range random.IntN(ordersPerDay(opening) + 1) {
			at := opening.Add(time.Duration(n*90+random.IntN(90)) * time.Minute)
			if err := addOrder(ctx, tx, random, at, age); err != nil {
				return err
			}
		}
	}
	return tx.Commit()
}

// ordersPerDay gives the trade a shape: closed at weekends, busy before winter.
func ordersPerDay(day time.Time) int {
	switch {
	case day.Weekday() == time.Saturday || day.Weekday() == time.Sunday:
		return 0
	case day.Month() >= time.October:
		return 6
	default:
		return 4
	}
}

func addOrder(ctx context.Context, tx *sql.Tx, random *rand.Rand, at time.Time, age int) error {
	status, shipped := progress(random, at, age)
	note := sql.NullString{String: notes[random.IntN(len(notes))], Valid: random.IntN(5) == 0}
	var order int64
	err := tx.QueryRowContext(ctx,
		`INSERT INTO sales_order (customer_id, ordered_at, shipped_on, status, note) VALUES (?, ?, ?, ?, ?) RETURNING id`,
		1+random.IntN(orderingCustomers), at.Format(time.DateTime), shipped, status, note).Scan(&order)
	if err != nil {
		return err
	}
	for _, product := range random.Perm(soldProducts)[:1+random.IntN(4)] {
		_, err := tx.ExecContext(ctx, `INSERT INTO order_line (order_id, product_id, quantity, unit_price)
			SELECT ?, id, iif(price > 100, 1, ?), price FROM product WHERE NOT discontinued ORDER BY id LIMIT 1 OFFSET ?`,
			order, 1+random.IntN(12), product)
		if err != nil {
			return err
		}
	}
	_, err = tx.ExecContext(ctx, `UPDATE sales_order
		SET total = (SELECT round(sum(quantity * unit_price), 2) FROM order_line WHERE order_id = ?1) WHERE id = ?1`, order)
	return err
}

// progress says how far an order placed age days ago has come.
func progress(random *rand.Rand, at time.Time, age int) (status string, shipped sql.NullString) {
	delay := 1 + random.IntN(7)
	shipped = sql.NullString{String: at.AddDate(0, 0, delay).Format(time.DateOnly), Valid: true}
	switch luck := random.IntN(100); {
	case luck < 3:
		return "cancelled", sql.NullString{}
	case age <= delay:
		return "open", sql.NullString{}
	case age < 30 || luck < 5:
		return "shipped", shipped
	default:
		return "paid", shipped
	}
}
