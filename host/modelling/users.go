package modelling

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"cellarer/host/expr"
	"cellarer/host/model"
)

// partialSight sees all but what it is told to hide.
type partialSight struct {
	hidesType     func(*model.EntityType) bool
	hidesProperty func(*model.Property) bool
}

func (s partialSight) Sees(t *model.EntityType) bool   { return s.hidesType == nil || !s.hidesType(t) }
func (partialSight) Rows(*model.EntityType) expr.Guard { return nil }
func (s partialSight) Property(p *model.Property) expr.Access {
	return expr.Access{Shown: !s.hidesProperty(p)}
}

// hiding asks hides of every type and property that a compiler looks at.
func hiding(hides func(model.PartKey) bool) partialSight {
	return partialSight{
		func(t *model.EntityType) bool { return hides(typeKey(t.Name)) },
		func(p *model.Property) bool { return hides(propertyKey(p)) },
	}
}

var withoutCredentials = partialSight{hidesProperty: func(p *model.Property) bool { return p.Credential }}

// uses returns those of the targets that a dependent needs, each once.
func (s *survey) uses(d *dependent, targets map[model.PartKey]bool) (used []link) {
	add := func(l link) {
		if isGroup(l.to.Kind) { // grants keep a group's name in lower case
			l.to = folded(l.to)
		}
		if targets[l.to] && l.to != d.key && !slices.ContainsFunc(used, func(have link) bool { return have.to == l.to }) {
			used = append(used, l)
		}
	}
	for _, l := range d.links {
		add(l)
	}
	for _, key := range compiledUses(d, targets) {
		add(link{key, d.role})
	}
	if d.script != nil {
		for _, key := range s.mentionedIn(d.script) {
			add(link{key, "source"})
		}
	}
	return used
}

// compiledUses lets the compiler say what expressions need: that without which
// they fail. It looks at more, such as every reference that might be meant.
func compiledUses(d *dependent, targets map[model.PartKey]bool) (seen []model.PartKey) {
	if d.compile == nil {
		return nil
	}
	broken := d.compile(hiding(func(key model.PartKey) bool {
		if targets[key] && !slices.Contains(seen, key) {
			seen = append(seen, key)
		}
		return false
	}))
	return slices.DeleteFunc(seen, func(key model.PartKey) bool {
		without := d.compile(hiding(func(other model.PartKey) bool { return other == key }))
		return without == nil || broken != nil && without.Error() == broken.Error()
	})
}

// notData matches what a script says of its user and its form, and its refusals, which reach no other entity.
var notData = regexp.MustCompile(`(^|[^.\w])(user\.\w+|form\.name|cellarer\.refuse)\b`)

// mentionedIn returns what a script has a word for. JavaScript can compute a
// name, so this cannot be exact; it errs towards finding too much.
func (s *survey) mentionedIn(script *model.Script) (keys []model.PartKey) {
	source := notData.ReplaceAllString(model.FoldName(script.Source), " ")
	apart := func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
	}
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(source, apart) {
		words[word] = true
	}
	has := func(name string) bool {
		name = model.FoldName(name)
		return words[name] || strings.ContainsFunc(name, apart) && strings.Contains(source, name)
	}
	calls := has("cellarer") // without it, a script reaches only its own entity
	var reached []*model.EntityType
	for _, t := range s.model.Types {
		if t.Name == script.EntityType || calls && has(t.Name) {
			reached = append(reached, t)
		}
	}
	for i := 0; i < len(reached); i++ {
		keys = append(keys, typeKey(reached[i].Name))
		for _, p := range reached[i].AllProperties() {
			if !has(p.Name) {
				continue
			}
			if keys = append(keys, propertyKey(p)); calls && p.Reference != nil && !slices.Contains(reached, p.Reference.To) {
				reached = append(reached, p.Reference.To)
			}
		}
	}
	for _, q := range s.model.Design.Queries {
		if calls && has(q.Name) {
			keys = append(keys, q.PartKey())
		}
	}
	return keys
}

// User is something that uses an element.
type User struct {
	Kind model.PartKind `json:"kind"`
	ID   string         `json:"id"`
	// As is the setting that names the element.
	As string `json:"as,omitempty"`
	// Grant is the grant of a rights group that does.
	Grant string `json:"grant,omitempty"`
	// Through is what it uses the element through, unless it names it itself.
	Through string `json:"through,omitempty"`
}

func userOf(d *dependent, l link) User {
	user := User{Kind: d.key.Kind, ID: d.key.ID, As: l.setting}
	if d.key.Kind == model.RightsGroupKind && l.to.Kind != model.UserGroupKind {
		user.Grant = d.grant
	}
	return user
}

// usersOf returns what names an element, then what uses it through a formula or
// a query, and after each control its form or view page.
func (s *survey) usersOf(target model.PartKey) (users []User) {
	listed := map[User]bool{}
	add := func(user User) bool {
		same := User{Kind: user.Kind, ID: user.ID, Grant: user.Grant}
		if listed[same] {
			return false
		}
		listed[same], users = true, append(users, user)
		return true
	}
	dependents := s.dependents()
	for targets := targetsOf(target); len(targets) > 0; {
		next := map[model.PartKey]bool{}
		for _, d := range dependents {
			used := s.uses(d, targets)
			if len(used) == 0 {
				continue
			}
			user := userOf(d, used[0])
			if folded(used[0].to) != folded(target) {
				user.Through = qualified(used[0].to)
			}
			if add(user) && (d.key.Kind == model.QueryKind || user.As == "formula") {
				next[d.key] = true
			}
			if c, ok := s.parts.Get(d.key).(*model.Control); ok {
				add(User{Kind: screenOf(c).Kind, ID: screenOf(c).ID, Through: qualified(d.key)})
			}
		}
		targets = next
	}
	return users
}

func targetsOf(keys ...model.PartKey) map[model.PartKey]bool {
	targets := make(map[model.PartKey]bool, len(keys))
	for _, key := range keys {
		if isGroup(key.Kind) {
			key = folded(key)
		}
		targets[key] = true
	}
	return targets
}

// qualified spells a key as used_by takes it.
func qualified(key model.PartKey) string { return string(key.Kind) + ":" + key.ID }
