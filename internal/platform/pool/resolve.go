package pool

import (
	"maps"
	"slices"
	"strings"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// maxNamed is the most pools that a message names; a note takes a longer list.
const maxNamed = 12

// PrefixKey puts a cluster's label prefix before a key that has none.
func PrefixKey(prefix, key string) string {
	if prefix == "" || strings.Contains(key, "/") {
		return key
	}
	return prefix + "/" + key
}

// Resolver gives the pools of one cluster their profiles and prefix. It serves one goroutine.
type Resolver struct {
	Profiles Profiles
	Prefix   string
	Log      *report.Log

	prefixed map[string]Traits
	missing  []Missing
	index    map[string]int // of missing, by profile
}

// Missing is a profile that does not exist, and the pools that name it.
type Missing struct {
	Profile string
	Pools   []string
	// Pos is where the first of them names it.
	Pos tree.Pos
}

// Resolve returns a pool with its own traits on top of its profile's, and the prefix applied.
// profile is the pool's field of that name, and may be nil.
func (r *Resolver) Resolve(p Pool, profile *tree.Node) Pool {
	own := p.Traits
	base := Traits{Incomplete: profile.Is(tree.Unknown)}
	own.Labels = r.prefix(own.Labels)
	if name := profile.Str(); profile.IsScalar() && name != "" {
		var found bool
		base, found = r.profile(name)
		if !found {
			r.miss(name, p.Name, profile.Pos)
			base.Incomplete = true
		}
		r.checkOverrides(p.Labels, r.Profiles[name].Labels)
	}
	p.Traits = own.Over(base)
	p.Incomplete = p.Incomplete || p.Traits.Incomplete
	return p
}

// profile returns a profile with the prefix applied.
func (r *Resolver) profile(name string) (Traits, bool) {
	if t, ok := r.prefixed[name]; ok {
		return t, true
	}
	t, ok := r.Profiles[name]
	if ok {
		t.Labels = r.prefix(t.Labels)
		if r.prefixed == nil {
			r.prefixed = map[string]Traits{}
		}
		r.prefixed[name] = t
	}
	return t, ok
}

// prefix returns the labels under their final keys.
// If there are both disk and example.org/disk, it reports that and keeps the second.
func (r *Resolver) prefix(labels []Entry) []Entry {
	if r.Prefix == "" {
		return labels
	}
	spelt := r.speltInFull(labels)
	out := make([]Entry, 0, len(labels))
	for _, e := range labels {
		full, collides := spelt[e.Key]
		if !collides {
			e.Key = PrefixKey(r.Prefix, e.Key)
			out = append(out, e)
			continue
		}
		severity := diag.Warning
		if e.Value != full.Value && !e.Unknown && !full.Unknown {
			severity = diag.Error
		}
		r.Log.Add(severity, code.KeyCollision, e.Pos, "with the prefix of %s, the label %s becomes %s, which is set as well", report.ThisCluster, e.Key, full.Key).
			Note(full.Pos, "%s is set here", full.Key).Hint("remove one of them")
	}
	return out
}

// speltInFull returns the labels that already have the prefix, by their keys without it.
func (r *Resolver) speltInFull(labels []Entry) map[string]Entry {
	var spelt map[string]Entry
	for _, e := range labels {
		prefix, short, qualified := strings.Cut(e.Key, "/")
		if !qualified || prefix != r.Prefix || strings.Contains(short, "/") {
			continue
		}
		if spelt == nil {
			spelt = map[string]Entry{}
		}
		spelt[short] = e
	}
	return spelt
}

// checkOverrides warns where a pool's disk replaces its profile's example.org/disk,
// or the other way round. That may be an accident.
func (r *Resolver) checkOverrides(own, profile []Entry) {
	if r.Prefix == "" {
		return
	}
	warn := func(winner, loser Entry) {
		if winner.Value != loser.Value {
			r.Log.Warn(code.KeyCollision, winner.Pos, "with the prefix of %s, the label %s replaces the profile's %s", report.ThisCluster, winner.Key, loser.Key).
				Note(loser.Pos, "the profile sets %s here", loser.Key).Hint("if that is meant, spell both keys the same way")
		}
	}
	ownFull := r.speltInFull(own)
	profileFull := r.speltInFull(profile)
	for _, e := range own {
		if full, ok := profileFull[e.Key]; ok {
			warn(e, full)
		}
	}
	for _, e := range profile {
		if full, ok := ownFull[e.Key]; ok {
			warn(full, e)
		}
	}
}

// miss records that a pool names a profile which does not exist.
func (r *Resolver) miss(profile, pool string, at tree.Pos) {
	i, seen := r.index[profile]
	if !seen {
		if r.index == nil {
			r.index = map[string]int{}
		}
		i = len(r.missing)
		r.index[profile] = i
		r.missing = append(r.missing, Missing{Profile: profile, Pos: at})
	}
	if pool == "" {
		pool = "(no name)"
	}
	r.missing[i].Pools = append(r.missing[i].Pools, pool)
}

// Missing returns the profiles that were not found, in the order of first use.
func (r *Resolver) Missing() []Missing { return r.missing }

// ReportMissing reports each profile that was not found, once, with all that name it.
func (r *Resolver) ReportMissing() {
	if len(r.missing) == 0 {
		return
	}
	known := suggest.Among(func() []string { return slices.Sorted(maps.Keys(r.Profiles)) })
	for _, m := range r.missing {
		f := r.Log.Error(code.MissingProfile, m.Pos, "there is no NodeProfile %s, which is named by %s", m.Profile, display.Some(m.Pools, maxNamed)).
			Hint("declare it, or add its file to the paths given").Hint("%s", known.Hint(m.Profile))
		if len(m.Pools) > maxNamed {
			f.Note(tree.Pos{}, "the others are %s", display.And(m.Pools[maxNamed:]))
		}
	}
}
