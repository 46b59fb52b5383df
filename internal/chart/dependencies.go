package chart

import (
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/slipway/slipway/internal/chart/values"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// maxSubcharts bounds the charts inside one, at any depth.
const maxSubcharts = 1000

type subchart struct {
	Dependency
	// chart is nil for a third-party chart.
	chart *Chart
	// pinned is the locked version of a third-party chart, or is empty.
	pinned string
}

// Subcharts returns the charts of the fleet that are built inside this one, each once.
func (c *Chart) Subcharts() []*Chart {
	var charts []*Chart
	seen := map[*Chart]bool{nil: true}
	for _, sub := range c.subcharts {
		if !seen[sub.chart] {
			seen[sub.chart] = true
			charts = append(charts, sub.chart)
		}
	}
	return charts
}

// NeedsDownload reports whether a dependency must be fetched before Helm can install the chart.
func (c *Chart) NeedsDownload() bool {
	return slices.ContainsFunc(c.subcharts, func(s subchart) bool { return s.chart == nil })
}

// PinDependencies asks for the locked version of each third-party dependency, which
// Chart.yaml then has in place of the range. Call it before the chart is shared.
func (c *Chart) PinDependencies(locked func(Dependency) string) {
	for i, sub := range c.subcharts {
		if sub.Repository.Known && sub.Version.Known {
			c.subcharts[i].pinned = locked(sub.Dependency)
		}
	}
}

// linkDependencies finds the subcharts, and returns their values by key: nil for a third-party chart.
func (c *Chart) linkDependencies(find Finder, log *report.Log) map[string]*values.Table {
	tables := map[string]*values.Table{}
	for _, d := range c.spec.Dependencies {
		versions := checkRange(d.Version, log)
		CheckRepository(d.Repository, log)
		if !d.Name.Known {
			c.incomplete = true
			continue
		}
		sub := subchart{Dependency: d}
		_, taken := tables[d.key()]
		if c.checkDependency(d, taken, log) && !d.Repository.Set() {
			sub.chart = c.embed(d, find, log)
		}
		tables[d.key()] = nil
		if sub.chart != nil {
			tables[d.key()] = sub.chart.Values
			sub.checkVersion(versions, log)
		}
		c.subcharts = append(c.subcharts, sub)
	}
	return tables
}

// checkDependency reports whether Helm takes the dependency. taken says that an earlier one has its key.
func (c *Chart) checkDependency(d Dependency, taken bool, log *report.Log) bool {
	switch {
	case taken:
		log.Error(code.Duplicate, d.Name.Pos, "two dependencies are called %s", d.key()).Hint("give one an alias")
	case d.Alias.Known && !isAlias(d.Alias.Value):
		log.Error(code.Invalid, d.Alias.Pos, "an alias takes letters, digits, _ and -, not %q", d.Alias.Value)
	case strings.Contains(d.key(), "."):
		log.Error(code.HelmLimit, d.Name.Pos, "Helm gives no values to a subchart with a dot in its name").Hint("give it an alias")
		c.incomplete = true
	case d.Repository.Set() && !d.Version.Set():
		log.Error(code.Required, d.Name.Pos, "a dependency from a repository needs a version")
	default:
		return true
	}
	return false
}

// embed returns the chart of the fleet that a dependency names, or nil if it cannot be built inside this one.
func (c *Chart) embed(d Dependency, find Finder, log *report.Log) *Chart {
	found := find(d.Name)
	switch {
	case found == nil, found.incomplete && found.NeedsDownload():
		// The cause has been reported.
	case found.NeedsDownload():
		log.Error(code.HelmLimit, d.Name.Pos,
			"chart %s has a dependency from a repository, and Helm fetches only those of the top chart", found.Name).
			Hint("move that dependency here, or make it a release")
	case c.nested+found.nested >= maxSubcharts:
		log.Error(code.Limit, d.Name.Pos, "chart %s would hold more than %d subcharts", c.Name, maxSubcharts)
	default:
		c.nested += 1 + found.nested
		return found
	}
	c.incomplete = true
	return nil
}

// checkVersion reports a chart of the fleet whose version is not in the dependency's range, which may be nil.
func (s subchart) checkVersion(wanted *semver.Constraints, log *report.Log) {
	own := s.chart.spec.Version
	version, err := semver.NewVersion(own.Value)
	if err != nil || wanted == nil || wanted.Check(version) {
		return
	}
	log.Error(code.Invalid, s.Version.Pos, "chart %s has version %s, which is not %s", s.chart.Name, version, s.Version.Value).
		Note(own.Pos, "its version is here").
		Hint("leave the version out to follow the fleet's chart")
}

// checkConditions warns of a condition that names no value. Helm ignores it, and the subchart is always on.
func (c *Chart) checkConditions(log *report.Log) {
	if c.incomplete {
		return
	}
	for _, sub := range c.subcharts {
		if sub.Condition.Known && !slices.ContainsFunc(sub.conditionPaths(), c.Values.Declares) {
			log.Warn(code.Undeclared, sub.Condition.Pos, "the chart declares no value %s, so the dependency is always on", sub.Condition.Value).
				Hint("declare it, or write %s.enabled", sub.key())
		}
	}
}

// conditionPaths splits a condition such as "db.enabled, global.db" into the keys of each path.
func (d Dependency) conditionPaths() [][]string {
	var paths [][]string
	for path := range strings.SplitSeq(d.Condition.Value, ",") {
		paths = append(paths, strings.Split(strings.TrimSpace(path), "."))
	}
	return paths
}

// enabled returns a boolean or an unknown, as Helm decides it. The first condition that
// holds a boolean wins. Without one, the subchart is off if a tag is false and none is true.
func (d Dependency) enabled(parentValues, ownValues, tags *tree.Node) *tree.Node {
	for _, path := range d.conditionPaths() {
		value := parentValues.Get(path...)
		if path[0] == d.key() && parentValues.Is(tree.Map) {
			value = ownValues.Get(path[1:]...)
		}
		if value.Is(tree.Bool) || value.Is(tree.Unknown) {
			return value
		}
	}
	hasTag := func(state bool) bool {
		return slices.ContainsFunc(d.Tags, func(name string) bool {
			value := tags.Get(name)
			return value.Is(tree.Bool) && value.True() == state
		})
	}
	return tree.NewBool(hasTag(true) || !hasTag(false), tree.Pos{})
}
