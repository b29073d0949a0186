package entities

import (
	"context"
	"slices"
	"strings"

	"cellarer/host/expr"
	"cellarer/host/identity"
	"cellarer/host/model"
	"cellarer/host/rights"
	"cellarer/host/suggest"
	"cellarer/host/value"
	"cellarer/sdk/abi"
)

// MaxShares bounds the shares of one entity. Groups serve more people.
const MaxShares = 500

// levelNone takes a share away.
const levelNone = "none"

// sharings maps each `_sharing` to whom it lets read.
var sharings = map[string]string{"private": "", "domain": identity.SignedIn, "public": identity.Public}

// Shares is the result of share_entity.
type Shares struct {
	ChangeID string  `json:"change_id,omitempty"`
	Type     string  `json:"type"`
	ID       any     `json:"id"`
	Sharing  string  `json:"sharing"`
	Shares   []Share `json:"shares"`
}

// Share gives one entity to a member or a group.
type Share struct {
	With  string `json:"with"`
	Level string `json:"level"`
}

func shareOf(im image) Share {
	return Share{im.named("who").Text, rights.Level(im.named("level").Int).String()}
}

// sharingColumn selects what [sharingOf] reads.
func sharingColumn(row *expr.Row) string {
	return "(SELECT min(s.who) FROM " + rights.SharesTable + " s WHERE s.type = " + row.Query.Text(row.Type.Name) +
		" AND s.entity = " + row.IDText() + " AND s.who IN ('" + identity.Public + "', '" + identity.SignedIn + "'))"
}

// sharingOf returns the `_sharing` that a share to someone stands for, or nothing.
func sharingOf(who string) string {
	for sharing, audience := range sharings {
		if audience == who {
			return sharing
		}
	}
	return ""
}

// Share is share_entity.
func (s *Service) Share(ctx context.Context, agent Agent, args *abi.Share) (*Shares, error) {
	if err := checkShare(args); err != nil {
		return nil, err
	}
	var shares *Shares
	listing := args.With == "" && args.Sharing == ""
	written, err := s.write(ctx, agent, options{dryRun: listing}, func(w *writer) error {
		owner, err := w.owner(ctx, args.Type, args.ID, w.managing)
		if err != nil {
			return err
		}
		if !owner.allowed {
			return errNotOwner
		}
		if err := s.changeShares(ctx, w, owner, args); err != nil {
			return err
		}
		shares, err = w.listShares(ctx, owner)
		return err
	})
	if err != nil {
		return nil, err
	}
	shares.ChangeID = written.ChangeID
	return shares, nil
}

var errNotOwner = abi.Errorf(abi.CodeForbidden, "only an admin or the entity's owner may see and change its shares")

func (w *writer) managing(t *model.EntityType) (expr.Guard, error) {
	if w.view.Can(t)&rights.Delete == 0 { // which every owner may, within the tool's reach
		return func(*expr.Row) string { return expr.False }, nil
	}
	return w.view.Manages(t), nil
}

func checkShare(args *abi.Share) error {
	levels := append(slices.Clone(rights.LevelNames), levelNone)
	_, knownSharing := sharings[args.Sharing]
	switch {
	case (args.With == "") != (args.Level == ""):
		return invalid("", "`with` and `level` go together")
	case args.Level != "" && !slices.Contains(levels, args.Level):
		return suggest.For(invalid("the levels are "+strings.Join(levels, ", "), "no level `%s`", args.Level), args.Level, levels)
	case args.Sharing != "" && !knownSharing:
		return invalid("it is private, domain or public", "no sharing `%s`", args.Sharing)
	case args.With != "" && sharingOf(strings.ToLower(args.With)) != "":
		return invalid("set `sharing` to domain or public", "a share is for a member or a group")
	}
	return nil
}

func (s *Service) changeShares(ctx context.Context, w *writer, owner *found, args *abi.Share) error {
	if args.Sharing != "" {
		for _, who := range []string{identity.SignedIn, identity.Public} {
			if err := w.setShare(ctx, owner, who, rights.Viewer, who == sharings[args.Sharing]); err != nil {
				return err
			}
		}
	}
	if args.With == "" {
		return nil
	}
	who, given := args.With, args.Level != levelNone
	if given {
		var err error
		if who, err = s.directory.Principal(ctx, w.Caller.Database, who); err != nil {
			return err
		}
	}
	return w.setShare(ctx, owner, strings.ToLower(who), rights.Level(slices.Index(rights.LevelNames, args.Level)), given)
}

func (w *writer) setShare(ctx context.Context, owner *found, who string, level rights.Level, given bool) error {
	t := w.sharesType()
	var values image
	if given {
		number, _ := owner.image.get(owner.t.Key[0])
		if len(owner.t.Key) > 1 || number.Class != value.ClassInteger {
			number = value.Value{}
		}
		values = belonging(t, owner, value.Text(who), number, value.Integer(int64(level)))
	}
	removed, err := w.replace(ctx, t, owner, image{{t.Property("who", nil), value.Text(who)}}, values)
	if err == nil && !given && removed == 0 && sharingOf(who) == "" {
		return abi.Errorf(abi.CodeNotFound, "`%s` has no share of this entity", who)
	}
	return err
}

func (w *writer) listShares(ctx context.Context, owner *found) (*Shares, error) {
	var rows []*found
	if err := w.flush(ctx, w.belongings(w.sharesType(), owner, nil, &rows)); err != nil {
		return nil, err
	}
	if len(rows) > MaxShares {
		return nil, abi.Errorf(abi.CodeLimit, "an entity has %d shares at most", MaxShares).WithHint("share it with a group")
	}
	shares := &Shares{Type: owner.t.Name, ID: owner.id(), Sharing: sharingOf(""), Shares: []Share{}}
	for _, row := range rows {
		if share := shareOf(row.image); sharingOf(share.With) != "" {
			shares.Sharing = sharingOf(share.With)
		} else {
			shares.Shares = append(shares.Shares, share)
		}
	}
	return shares, nil
}
