package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/report/display"
)

// byDanger lists the actions, with those that a reviewer must see first.
func byDanger() []Action { return []Action{Delete, Replace, Orphan, Update, Create} }

func (a Action) verb() string {
	if a == Orphan {
		return "leave behind"
	}
	return string(a)
}

// Summary returns the plan in one line, which holds no text of the input. A change counts once for each cluster.
func (p Plan) Summary() string {
	text := p.countChanges() + " " + p.countFindings()
	if len(p.Unchecked) > 0 {
		text += " " + display.Count(len(p.Unchecked), "part") + " not checked."
	}
	return text
}

func (p Plan) countChanges() string {
	if len(p.Changes) == 0 {
		return "No changes."
	}
	counts := map[Action]int{}
	restarts := 0
	for _, c := range p.Changes {
		counts[c.Action]++
		if c.Restarts {
			restarts++
		}
	}
	var parts []string
	for _, action := range byDanger() {
		if counts[action] > 0 {
			parts = append(parts, fmt.Sprintf("%d to %s", counts[action], action.verb()))
		}
	}
	text := "Plan: " + strings.Join(parts, ", ")
	if restarts > 0 {
		text += "; " + display.Count(restarts, "workload") + " to restart"
	}
	return text + "."
}

func (p Plan) countFindings() string {
	var counts []string
	for _, severity := range []diag.Severity{diag.Error, diag.Warning} {
		if n := p.Diagnostics.Count(severity); n > 0 {
			counts = append(counts, display.Count(n, string(severity)))
		}
	}
	text := cmp.Or(display.And(counts), "No new problems")
	if p.OldFindings > 0 {
		text += ", beside " + display.Count(p.OldFindings, "finding") + " that the base has too"
	}
	return text + "."
}

// section is the changes that the same clusters get.
type section struct {
	clusters []string
	changes  []Change
}

// sections has each change once. The section with the most dangerous change comes first.
func (p Plan) sections() []section {
	var distinct []string
	first := map[string]Change{}
	clusters := map[string][]string{}
	for _, c := range p.Changes {
		cluster := c.Cluster
		c.Cluster = ""
		key := fmt.Sprintf("%#v", c)
		if clusters[key] == nil {
			distinct = append(distinct, key)
			first[key] = c
		}
		clusters[key] = append(clusters[key], cluster)
	}
	var sections []section
	index := map[string]int{}
	for _, key := range distinct {
		names := slices.Compact(clusters[key])
		together := strings.Join(names, "\x00")
		if _, seen := index[together]; !seen {
			index[together] = len(sections)
			sections = append(sections, section{clusters: names})
		}
		s := &sections[index[together]]
		s.changes = append(s.changes, first[key])
	}
	for _, s := range sections {
		slices.SortStableFunc(s.changes, dangerFirst)
	}
	slices.SortStableFunc(sections, func(a, b section) int { return dangerFirst(a.changes[0], b.changes[0]) })
	return sections
}

func dangerFirst(a, b Change) int {
	return cmp.Compare(slices.Index(byDanger(), a.Action), slices.Index(byDanger(), b.Action))
}

func (s section) title() string {
	names := slices.Clone(s.clusters)
	for i, name := range names {
		switch name {
		case "":
			names[i] = "the plain manifests"
		case ".":
			names[i] = "the current folder"
		}
	}
	return display.Escape("In " + display.Some(names, 12) + ":")
}

// findings returns the errors, and then the warnings.
func (p Plan) findings() diag.List {
	list := slices.Clone(p.Diagnostics)
	slices.SortStableFunc(list, func(a, b diag.Diagnostic) int { return cmp.Compare(a.Severity, b.Severity) })
	return list
}
