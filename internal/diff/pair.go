package diff

import (
	"cmp"
	"slices"

	"github.com/slipway/slipway/internal/compile"
	"github.com/slipway/slipway/internal/parallel"
)

// pair is one thing in both revisions. Either side may be nil.
type pair[T any] struct{ old, new *T }

// matcher pairs the things of two revisions in passes, each with a looser key.
type matcher[T any] struct {
	pairs      []pair[T]
	olds, news []*T
}

// matchBy pairs, in order, those that are left and have equal keys. key is told which side it looks at.
func matchBy[T any, K comparable](m *matcher[T], key func(thing *T, isOld bool) K) {
	if len(m.olds) == 0 || len(m.news) == 0 {
		return
	}
	waiting := make(map[K][]*T, len(m.olds))
	for _, old := range m.olds {
		k := key(old, true)
		waiting[k] = append(waiting[k], old)
	}
	matched := make(map[*T]bool, len(m.olds))
	var rest []*T
	for _, thing := range m.news {
		k := key(thing, false)
		if len(waiting[k]) == 0 {
			rest = append(rest, thing)
			continue
		}
		m.pairs = append(m.pairs, pair[T]{waiting[k][0], thing})
		matched[waiting[k][0]] = true
		waiting[k] = waiting[k][1:]
	}
	m.news = rest
	m.olds = slices.DeleteFunc(slices.Clone(m.olds), func(old *T) bool { return matched[old] })
}

// all returns the pairs, and then each thing that is left by itself.
func (m *matcher[T]) all() []pair[T] {
	all := slices.Clone(m.pairs)
	for _, thing := range m.news {
		all = append(all, pair[T]{new: thing})
	}
	for _, old := range m.olds {
		all = append(all, pair[T]{old: old})
	}
	return all
}

// either returns the new side, or else the old.
func (p pair[T]) either() *T { return cmp.Or(p.new, p.old) }

// targetPair is a target in both revisions, with its objects paired.
type targetPair struct {
	pair[target]
	items matcher[item]
}

// pairTargets pairs the targets, and their objects.
func (r *run) pairTargets(only string) ([]*targetPair, error) {
	type key struct {
		kind       targetKind
		name       string
		valuesFile int
	}
	r.addEmptiedDestinations()
	targets := matcher[target]{olds: r.old.targets, news: r.new.targets}
	matchBy(&targets, func(t *target, isOld bool) key {
		if isOld && t.isPath() {
			return key{t.kind, t.nameOnOtherSide(r.old), t.valuesFile}
		}
		return key{t.kind, t.name, t.valuesFile}
	})
	r.matchMoved(&targets)
	all := slices.DeleteFunc(targets.all(), r.changesRole)
	slices.SortStableFunc(all, func(a, b pair[target]) int {
		return cmp.Or(cmp.Compare(a.either().kind, b.either().kind), cmp.Compare(a.either().name, b.either().name))
	})
	if only != "" {
		var names []string
		for _, p := range all {
			names = append(names, p.either().name)
		}
		all = slices.DeleteFunc(all, func(p pair[target]) bool { return p.either().name != only && p.either().path() != only })
		if len(all) == 0 && !r.new.Fleet.MayLackClusters() {
			return nil, compile.NoCluster(only, slices.DeleteFunc(names, func(name string) bool { return name == "" }))
		}
	}
	pairs := parallel.Map(all, r.pairItems)
	r.settlePlain(pairs)
	return pairs, nil
}

// matchMoved pairs a root or a native chart whose folder is gone with a new one that has most of its objects.
func (r *run) matchMoved(targets *matcher[target]) {
	holders := map[objectKey][]*target{}
	for _, t := range targets.news {
		if t.isPath() && !r.old.has(r.new.counterpart(t.path())) {
			for _, i := range r.itemsOf(t) {
				holders[i.key] = append(holders[i.key], t)
			}
		}
	}
	successors := map[*target]*target{}
	for _, old := range targets.olds {
		if old.isPath() && !r.new.has(r.old.counterpart(old.path())) {
			successors[old] = r.successor(old, holders)
		}
	}
	matchBy(targets, func(t *target, isOld bool) *target {
		if isOld {
			return cmp.Or(successors[t], t)
		}
		return t
	})
}

// successor returns the one new target that has more than half of an old one's objects, or nil.
func (r *run) successor(old *target, holders map[objectKey][]*target) *target {
	items := r.itemsOf(old)
	shared := map[*target]int{}
	for _, i := range items {
		for _, t := range holders[i.key] {
			shared[t]++
		}
	}
	var found []*target
	for t, count := range shared {
		if 2*count > len(items) && t.kind == old.kind && t.valuesFile == old.valuesFile {
			found = append(found, t)
		}
	}
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

// changesRole reports whether a root or a chart is a target in only one revision because something takes it in the other.
func (r *run) changesRole(p pair[target]) bool {
	if p.old != nil && p.new != nil {
		return false
	}
	own, other := r.new, r.old
	if p.new == nil {
		own, other = r.old, r.new
	}
	t := p.either()
	if t.kind == entryTarget {
		return t.entry.Destination == "" && other.has(own.counterpart(t.pos.File)) && t.isAppliedIn(other)
	}
	return t.isPath() && other.has(own.counterpart(t.pos.File)) || t.kind == chartTarget && other.Fleet.HasChart(t.name)
}

// pairItems pairs the objects that stay with their owner.
func (r *run) pairItems(p pair[target]) *targetPair {
	t := &targetPair{pair: p}
	if p.old != nil {
		t.items.olds = r.itemsOf(p.old)
	}
	if p.new != nil {
		t.items.news = r.itemsOf(p.new)
	}
	if p.old == nil || p.new == nil {
		return t
	}
	owners := matcher[owner]{olds: p.old.owners, news: p.new.owners}
	matchBy(&owners, func(o *owner, _ bool) string { return o.id() })
	for _, same := range owners.pairs {
		if same.new.by != nil && reinstallCause(same.old.by, same.new.by) != nil {
			continue
		}
		same.old.other = same.new
		same.new.other = same.old
	}

	type key struct {
		objectKey
		owner *owner
		role  role
		hint  string
	}
	by := func(hint func(i *item, isOld bool) string) {
		matchBy(&t.items, func(i *item, isOld bool) key {
			k := key{i.key, i.owner, i.role, ""}
			if isOld {
				k.owner = i.owner.other
			}
			if i.owner.isPlain {
				k.hint = hint(i, isOld)
			}
			return k
		})
	}
	// Plain manifests may have one name several times, for different clusters. Their files tell them apart, or else their text.
	by(func(i *item, isOld bool) string {
		if isOld {
			return r.old.counterpart(i.Node.Pos.File)
		}
		return i.Node.Pos.File
	})
	by(func(i *item, _ bool) string { return string(i.Node.YAML()) })
	by(func(*item, bool) string { return "" })
	return t
}

// settlePlain finds the plain manifests that have only moved into a root or a cluster, or out of one, and pairs them there.
func (r *run) settlePlain(pairs []*targetPair) {
	i := slices.IndexFunc(pairs, func(p *targetPair) bool { return p.either().kind == plainTarget })
	if i < 0 {
		return
	}
	plain := &pairs[i].items
	plain.olds = withoutSwitched(plain.olds, r.old, r.new)
	plain.news = withoutSwitched(plain.news, r.new, r.old)
	gone := byKey(plain.olds)
	come := byKey(plain.news)
	moved := map[objectKey]bool{}
	for _, p := range slices.Delete(slices.Clone(pairs), i, i+1) {
		olds := p.items.olds
		news := p.items.news
		p.items.olds = append(olds, borrow(gone, news, moved)...)
		// What leaves a release is deleted, whatever is applied later.
		p.items.news = append(news, borrow(come, slices.DeleteFunc(slices.Clone(olds), func(i *item) bool { return i.owner.isHelm() }), moved)...)
	}
	hasMoved := func(i *item) bool { return moved[i.key] }
	plain.olds = slices.DeleteFunc(plain.olds, hasMoved)
	plain.news = slices.DeleteFunc(plain.news, hasMoved)
}

func byKey(items []*item) map[objectKey]*item {
	index := make(map[objectKey]*item, len(items))
	for _, i := range slices.Backward(items) {
		index[i.key] = i
	}
	return index
}

// borrow returns a copy of each plain manifest that has the key of one of the items, and marks it as moved.
func borrow(plain map[objectKey]*item, items []*item, moved map[objectKey]bool) []*item {
	var borrowed []*item
	for _, i := range items {
		if found := plain[i.key]; found != nil && i.owner.by == nil {
			copied := *found
			copied.mayBeElsewhere = true
			borrowed = append(borrowed, &copied)
			moved[i.key] = true
		}
	}
	return borrowed
}
