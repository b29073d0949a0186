package model

// Draft is a design that is being changed. It shares its elements with the
// design that it began as, so an element is replaced, never modified.
type Draft struct {
	// parts has nil where one has been removed.
	parts []Part
	at    map[PartKey]int
	// former has what each touched element was at first, or nil.
	former  map[PartKey]Part
	touched []PartKey
}

// Draft begins a change of the design.
func (d *Design) Draft() *Draft {
	draft := &Draft{at: make(map[PartKey]int, len(d.Properties)+len(d.Controls)), former: map[PartKey]Part{}}
	for part := range d.Parts() {
		draft.at[part.PartKey()] = len(draft.parts)
		draft.parts = append(draft.parts, part)
	}
	return draft
}

// Get returns an element, or nil.
func (d *Draft) Get(key PartKey) Part {
	if i, ok := d.at[key]; ok {
		return d.parts[i]
	}
	return nil
}

// Find returns the element of a Go type that has an id, or nil.
func Find[P interface {
	*T
	Part
}, T any](d *Draft, id string) P {
	part, _ := d.Get(PartKey{P(new(T)).PartKey().Kind, id}).(P)
	return part
}

// Put adds an element, or replaces the one that has its id.
func (d *Draft) Put(part Part) { d.set(part.PartKey(), part) }

// Remove takes an element out, if it is there.
func (d *Draft) Remove(key PartKey) { d.set(key, nil) }

func (d *Draft) set(key PartKey, part Part) {
	if _, ok := d.former[key]; !ok {
		d.former[key], d.touched = d.Get(key), append(d.touched, key)
	}
	if i, ok := d.at[key]; ok {
		d.parts[i] = part
		return
	}
	d.at[key], d.parts = len(d.parts), append(d.parts, part)
}

// Revision is what a draft has done to one element. Before is nil for a new
// one, and After for one that has been removed.
type Revision struct {
	Key           PartKey
	Before, After Part
}

// Revisions returns what has changed, in the order in which it first did.
func (d *Draft) Revisions() (revisions []Revision) {
	for _, key := range d.touched {
		if before, after := d.former[key], d.Get(key); before != after {
			revisions = append(revisions, Revision{key, before, after})
		}
	}
	return revisions
}

// Design returns the draft as it is now.
func (d *Draft) Design() *Design {
	design := &Design{}
	for _, part := range d.parts {
		if part != nil {
			design.Add(part)
		}
	}
	return design
}
