package identity

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/uptrace/bun"

	"cellarer/host/audit"
	"cellarer/sdk/abi"
)

const (
	// ConnectionLifetime is how long an app stays connected before its user must consent again.
	ConnectionLifetime = TokenLifetime
	// CodeLifetime is how long an app has to redeem its code.
	CodeLifetime = 5 * time.Minute
	// maxConnections bounds one account's.
	maxConnections = 100
)

// Connection is an app that a member has let into one database, by OAuth.
type Connection struct {
	ID       int64  `json:"id"`
	Database string `json:"database"`
	User     string `json:"user"`
	ClientID string `json:"client_id"`
	// ClientName is what the app calls itself.
	ClientName  string `json:"client_name"`
	RedirectURI string `json:"redirect_uri"`
	// Challenge is the app's PKCE code challenge.
	Challenge string    `json:"-"`
	Scopes    Scopes    `json:"scopes"`
	CreatedAt time.Time `json:"created_at"`
	// RefreshedAt is when the app last got an access token.
	RefreshedAt time.Time `json:"refreshed_at"`
	ExpiresAt   time.Time `json:"expires_at"`
}

func (r *connectionRow) connection() Connection {
	at := func(seconds int64) time.Time { return time.Unix(seconds, 0).UTC() }
	return Connection{
		ID: r.ID, Database: r.Database, User: r.Name, ClientID: r.ClientID, ClientName: r.ClientName, RedirectURI: r.RedirectURI,
		Challenge: r.Challenge, Scopes: r.Scopes, CreatedAt: at(r.CreatedAt), RefreshedAt: at(r.RefreshedAt), ExpiresAt: at(r.ExpiresAt),
	}
}

func (r *connectionRow) describe() string {
	return fmt.Sprintf("%s app=%q scopes=%s", r.Name, r.ClientName, r.Scopes)
}

func (d *Directory) selectConnections(db bun.IDB) *bun.SelectQuery {
	return db.NewSelect().Model((*connectionRow)(nil)).ColumnExpr("?TableAlias.*, a.name").
		Join(`JOIN accounts AS a ON a."key" = ?TableAlias.account`).Where("expires_at > ?", d.now().Unix())
}

// Connect records a member's consent, and returns the code that the app
// redeems. It ignores the connection's ID and times.
func (d *Directory) Connect(ctx context.Context, c Connection, from Visitor) (code string, _ error) {
	now := d.now()
	code = newSecret("")
	row := &connectionRow{
		Database: c.Database, Account: accountKey(c.User), Name: c.User, ClientID: c.ClientID, ClientName: c.ClientName,
		RedirectURI: c.RedirectURI, Challenge: c.Challenge, Scopes: c.Scopes, CodeHash: hashToken(code),
		CreatedAt: now.Unix(), ExpiresAt: now.Add(CodeLifetime).Unix(),
	}
	return code, d.catalog.DB.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
		if _, err := findMember(ctx, tx, c.Database, c.User); err != nil {
			return err
		}
		if err := makeRoom(ctx, tx, row.Account, now); err != nil {
			return err
		}
		if _, err := tx.NewInsert().Model(row).Exec(ctx); err != nil {
			return err
		}
		event := audit.Change(now, audit.Actor{User: c.User, Client: from.Client}, c.Database, "app connect", row.describe())
		event.Address = from.Address
		return audit.Write(ctx, tx, event)
	})
}

// makeRoom refuses rather than end a connection, which its owner may rely on.
func makeRoom(ctx context.Context, tx bun.Tx, account string, now time.Time) error {
	if _, err := tx.NewDelete().Model((*connectionRow)(nil)).Where("account = ? AND expires_at <= ?", account, now.Unix()).Exec(ctx); err != nil {
		return err
	}
	n, err := tx.NewSelect().Model((*connectionRow)(nil)).Where("account = ?", account).Count(ctx)
	if n >= maxConnections {
		return abi.Errorf(abi.CodeLimit, "an account can have %d connected apps", maxConnections).WithHint("disconnect some on the account page")
	}
	return err
}

// Connections lists an account's connected apps in all databases, newest first.
func (d *Directory) Connections(ctx context.Context, user string) ([]Connection, error) {
	return d.connections(ctx, "account = ?", accountKey(user))
}

// ConnectionsTo lists the apps that are connected to a database, newest first.
func (d *Directory) ConnectionsTo(ctx context.Context, database string) ([]Connection, error) {
	r, _, err := d.knownRoster(ctx, database)
	if err != nil {
		return nil, err
	}
	return d.connections(ctx, `"database" = ?`, r.database.Name)
}

func (d *Directory) connections(ctx context.Context, where, value string) ([]Connection, error) {
	var rows []connectionRow
	err := d.selectConnections(d.catalog.DB).Where(where, value).Where("family_hash <> ''").Order("id DESC").Scan(ctx, &rows)
	connections := make([]Connection, len(rows))
	for i, row := range rows {
		connections[i] = row.connection()
	}
	return connections, err
}

// Disconnect ends one of an account's connections, with all its tokens.
func (d *Directory) Disconnect(ctx context.Context, by audit.Actor, user string, id int64) error {
	row, err := findOne[connectionRow](ctx, d.selectConnections(d.catalog.DB).Where("id = ? AND account = ?", id, accountKey(user)))
	if row == nil {
		return cmp.Or[error](err, abi.Errorf(abi.CodeNotFound, "`%s` has no connected app %d", user, id).WithHint("`cellarer token apps` lists them"))
	}
	if err := guardAccount(ctx, d.catalog.DB, by, row.Database, user); err != nil {
		return err
	}
	return d.disconnect(ctx, by, row, "")
}

// disconnect raises the catalog's version, as nodes remember access tokens.
func (d *Directory) disconnect(ctx context.Context, by audit.Actor, row *connectionRow, cause string) error {
	return d.catalog.Change(ctx, func(ctx context.Context, tx bun.Tx) error {
		if _, err := tx.NewDelete().Model(row).WherePK().Exec(ctx); err != nil {
			return err
		}
		return audit.Write(ctx, tx, audit.Change(d.now(), by, row.Database, "app disconnect", strings.TrimSpace(row.describe()+" "+cause)))
	})
}
