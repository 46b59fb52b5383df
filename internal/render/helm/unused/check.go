package unused

import (
	"slices"
	"strconv"
	"strings"

	chartvalues "github.com/slipway/slipway/internal/chart/values"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// maxHints bounds the findings of one release that get a suggestion, since each searches all that the chart knows.
const maxHints = 200

// Check warns at each topmost key of a release's merged values that the chart cannot be reading.
func (u *Usage) Check(values *tree.Node, log *report.Log) {
	a := u.with(values)
	if a.gaveUp() || a.at[top].whole {
		checkSpelling(u.chart, values, "", log)
		return
	}
	for _, d := range dependencies(u.chart) {
		if d.chart != nil && a.open(a.match([]place{top}, d.key)) {
			checkSpelling(d.chart, values.Get(d.key), d.key, log)
		}
	}
	c := checker{places: &a.places, subcharts: a.subcharts, used: map[*tree.Node]bool{}}
	c.walk(values, location{places: []place{top}})
	for i, s := range c.strays {
		if c.holdsAnchor(s.field) {
			continue
		}
		hint := ""
		if i < maxHints {
			hint = c.hint(s)
		}
		if hint == "" && s.mayBeSwitch {
			continue
		}
		maskSecret(s.field, hint, log)
		name := chartvalues.Join(s.parent.name, s.field.Key)
		log.Warn(code.Unused, s.field.Pos, "the chart does not read the value %s", name).SameAs(s.field.Key).Hint("%s", hint)
	}
}

// with returns what the chart could read once the templates in the values go to tpl.
func (u *Usage) with(values *tree.Node) *analysis {
	a := u.read
	if a.gaveUp() || len(a.scopes) == 0 {
		return a
	}
	offer := func(text string) {
		if a == u.read && strings.Contains(text, "{{") {
			a = a.fork()
		}
		a.offer(text)
	}
	values.Walk(func(n *tree.Node) {
		offer(n.Text)
		for _, f := range n.Fields {
			offer(f.Key)
		}
	})
	if a != u.read {
		a.followTexts()
	}
	return a
}

type checker struct {
	*places
	subcharts map[place]map[string]string
	strays    []stray
	// used holds the nodes that the chart could read, by any of the paths that lead to them.
	used map[*tree.Node]bool
}

// location is a path in the user's values.
type location struct {
	// keys has anyKey for an index. name is the path as a message shows it.
	keys []string
	name string
	// places are those that it falls under.
	places []place
}

// stray is a key that falls under no place.
type stray struct {
	field    tree.Field
	siblings *tree.Node
	parent   location
	// mayBeSwitch says that the key may be there only to keep its map from being empty, for an if.
	mayBeSwitch bool
}

func (c *checker) walk(n *tree.Node, at location) {
	if n == nil {
		return
	}
	if len(at.places) == 0 || c.open(at.places) {
		n.Walk(func(below *tree.Node) { c.used[below] = true })
		return
	}
	c.used[n] = true
	for i, item := range n.Items {
		name := at.name + "[" + strconv.Itoa(i) + "]"
		c.walk(item, location{append(slices.Clip(at.keys), anyKey), name, c.match(at.places, anyKey)})
	}
	var strays []tree.Field
	for _, f := range n.Fields {
		places := c.below(at.places, helmKey(f))
		if len(places) > 0 {
			c.walk(f.Value, location{append(slices.Clip(at.keys), f.Key), chartvalues.Join(at.name, f.Key), places})
		} else if f.Value.IsSet() {
			strays = append(strays, f)
		}
	}
	tested := slices.ContainsFunc(at.places, func(p place) bool { return c.at[p].tested && !c.at[p].filled })
	for _, f := range strays {
		c.strays = append(c.strays, stray{f, n, at, tested && len(strays) == len(n.Fields)})
	}
}

// helmKey returns the key as Helm reads it: an unquoted on is true.
func helmKey(f tree.Field) string {
	if f.Meta != nil && f.Meta.KubeKey != "" {
		return f.Meta.KubeKey
	}
	return f.Key
}

// below is match, except that a chart's global goes to all its subcharts too.
func (c *checker) below(parents []place, key string) []place {
	found := c.match(parents, key)
	if key != "global" {
		return found
	}
	for _, p := range parents {
		if c.at[p].whole {
			return found
		}
		for sub := range c.subcharts[p] {
			found = append(found, c.below(c.match([]place{p}, sub), key)...)
		}
	}
	return found
}

// holdsAnchor reports whether something that is written under the key is used elsewhere, through an alias.
func (c *checker) holdsAnchor(f tree.Field) bool {
	return f.Value.Any(func(n *tree.Node) bool {
		// An anchor stands above its aliases, so what begins above the key came here as an alias.
		return c.used[n] && n.Pos.File == f.Pos.File && n.Pos.Line >= f.Pos.Line
	})
}

// maskSecret keeps a password under a wrong key out of the excerpt, since it reaches no Secret that would mark it.
func maskSecret(f tree.Field, hint string, log *report.Log) {
	meant := strings.TrimSuffix(hint, "?")
	nested := f.Value.Any(func(n *tree.Node) bool { return slices.ContainsFunc(n.Keys(), chartvalues.NamesCredential) })
	if nested || chartvalues.NamesCredential(f.Key) || chartvalues.NamesCredential(meant) {
		f.Value.Mask(log)
	}
}
