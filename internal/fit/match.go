package fit

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Verdict says whether a workload can run on a pool.
type Verdict uint8

// The verdicts, from worst to best.
const (
	No Verdict = iota
	// Maybe depends on something that cannot be known offline.
	Maybe
	Yes
)

// outcome is a verdict with its reason.
type outcome struct {
	verdict Verdict
	// reason continues a sentence about the pool, as in "has the taint gpu:NoSchedule". It points to at.
	reason string
	at     tree.Pos
	// unmet is the requirement that the pool does not meet, if that is the reason.
	unmet *requirement
	// taint is the one that keeps the pod away, if that is the reason.
	taint *pool.Taint
}

const dependsOnUnknown = "depends on a value that is not known"

// matcher matches workloads with the pools of one cluster.
type matcher struct {
	// open lists the label keys that any node may have, as a pool's Open does for its own.
	open []string
}

func (x *index) newMatcher() matcher { return matcher{open: x.Provides.NodeLabels} }

// firstFit returns the index of the first pool that may take the pods, or -1.
func (m matcher) firstFit(d *demands, pools []pool.Pool) int {
	for i := range pools {
		if m.match(d, &pools[i]).verdict != No {
			return i
		}
	}
	return -1
}

func (m matcher) match(d *demands, p *pool.Pool) outcome {
	if d.incomplete || p.Incomplete {
		return outcome{verdict: Maybe, reason: dependsOnUnknown}
	}
	if isFargate(*p) {
		return matchFargate(d, p)
	}
	best := m.matchTerms(d.terms, p)
	if best.verdict == No {
		return best
	}
	if o := m.matchTerm(d.topology, p); o.verdict == No {
		o.reason = "has no label " + o.unmet.Key + ", which the pod has as a topologyKey"
		return o
	}
	// A volume's driver labels the nodes itself, so only a label with another value rules one out.
	byDriver := matcher{open: []string{"*"}}
	for _, volume := range d.volumes {
		if o := byDriver.matchTerms(volume.with(d.terms), p); o.verdict == No {
			o.reason = "is out of reach of " + volume.of
			o.unmet = &volume.terms[0][0]
			return o
		}
	}
	for i, t := range p.Taints {
		if !d.repelledBy(t) {
			continue
		}
		if !isStartupTaint(t.Key) {
			reason := strings.TrimSpace("has the taint " + t.String() + " " + t.Why)
			return outcome{verdict: No, reason: reason, at: t.Pos, taint: &p.Taints[i]}
		}
		if best.verdict == Yes {
			best = outcome{verdict: Maybe, reason: "has the taint " + t.String() + " until an agent removes it"}
		}
	}
	return best
}

// matchTerms returns the best outcome among alternative terms.
func (m matcher) matchTerms(terms [][]requirement, p *pool.Pool) outcome {
	best := outcome{verdict: No, reason: "cannot match an affinity without terms", at: p.Pos}
	for i, term := range terms {
		o := m.matchTerm(term, p)
		if i == 0 || o.verdict > best.verdict {
			best = o
		}
	}
	return best
}

// matchTerm returns the worst outcome among the requirements of a term.
func (m matcher) matchTerm(term []requirement, p *pool.Pool) outcome {
	worst := outcome{verdict: Yes}
	for i := range term {
		o := m.matchRequirement(&term[i], term, p)
		if o.verdict == No {
			o.unmet = &term[i]
			return o
		}
		if o.verdict < worst.verdict {
			worst = o
		}
	}
	return worst
}

func (m matcher) matchRequirement(r *requirement, term []requirement, p *pool.Pool) outcome {
	label, present := labelOf(p, r.Key)
	switch {
	case label.Unknown, !present && m.isOpen(p, r.Key):
		return matchUnknownLabel(r, term, p, present)
	case present && !holds(r.NodeSelectorRequirement, &label.Value):
		reason := fmt.Sprintf("has %s, but the pod asks for %s", equals(r.Key, label.Value, label.Pos), r)
		return outcome{verdict: No, reason: reason, at: label.Pos}
	case !present && !holds(r.NodeSelectorRequirement, nil):
		reason := fmt.Sprintf("has no label %s, and the pod asks for %s", r.Key, r)
		return outcome{verdict: No, reason: reason, at: p.Pos}
	}
	return outcome{verdict: Yes}
}

func labelOf(p *pool.Pool, key string) (pool.Entry, bool) {
	if key == nodeName {
		return pool.Entry{Key: key, Value: p.NodeName, Unknown: p.NodeName == "", Pos: p.Pos}, true
	}
	for _, label := range p.Labels {
		if label.Key == key {
			return label, true
		}
	}
	return pool.Entry{}, false
}

// isOpen reports whether a pool's nodes may have a label that the files give no value for.
func (m matcher) isOpen(p *pool.Pool, key string) bool {
	covers := func(pattern string) bool { return wildcardMatch(pattern, key) }
	limits := func(r corev1.NodeSelectorRequirement) bool { return r.Key == key }
	return slices.ContainsFunc(p.Open, covers) || slices.ContainsFunc(m.open, covers) || slices.ContainsFunc(p.Requirements, limits)
}

// wildcardMatch matches text against a pattern in which * stands for any text, and ? for one character.
func wildcardMatch(pattern, text string) bool {
	if !strings.ContainsAny(pattern, "*?") {
		return pattern == text
	}
	// path.Match stops a wildcard at a slash, so slashes become a character that no label has.
	matches, _ := path.Match(strings.ReplaceAll(pattern, "/", " "), strings.ReplaceAll(text, "/", " "))
	return matches
}

// matchUnknownLabel asks whether some value of a label meets all that the term and the pool require of it.
// Unless the label is known to be present, its absence counts as a value.
func matchUnknownLabel(r *requirement, term []requirement, p *pool.Pool, present bool) outcome {
	var limits []corev1.NodeSelectorRequirement
	for _, limit := range slices.Concat(p.Requirements, p.Bounds) {
		if limit.Key == r.Key {
			limits = append(limits, limit)
		}
	}
	all := slices.Clone(limits)
	for _, other := range term {
		if other.Key == r.Key {
			all = append(all, other.NodeSelectorRequirement)
		}
	}
	// A node that eksctl starts by itself lacks the labels that EKS's bounds are about.
	if !present && !slices.ContainsFunc(p.Requirements, func(limit corev1.NodeSelectorRequirement) bool { return limit.Key == r.Key }) && allHold(all[len(limits):], nil) {
		return outcome{verdict: Maybe, reason: "may have " + r.String()}
	}
	if !satisfiable(all, present) {
		reason := fmt.Sprintf("can have no %s that meets all that the pod asks of it", r.Key)
		if len(limits) > 0 {
			reason = fmt.Sprintf("is limited to %s, but the pod asks for %s", requirement{NodeSelectorRequirement: limits[0]}, r)
		}
		return outcome{verdict: No, reason: reason, at: p.Pos}
	}
	for _, limit := range p.Requirements {
		// The pool lists its values, so it has or makes a node with the one that the pod asks for.
		if limit.Key == r.Key && limit.Operator == corev1.NodeSelectorOpIn {
			return outcome{verdict: Yes}
		}
	}
	return outcome{verdict: Maybe, reason: "may have " + r.String()}
}

// satisfiable reports whether one value of a label can meet all of the requirements.
// It is enough to try each value that they name, the numbers next to those, and one other word.
func satisfiable(all []corev1.NodeSelectorRequirement, present bool) bool {
	if !present && allHold(all, nil) {
		return true
	}
	candidates := []string{"another-value"}
	for _, r := range all {
		for _, value := range r.Values {
			candidates = append(candidates, value)
			if n, err := strconv.ParseInt(value, 10, 64); err == nil {
				candidates = append(candidates, strconv.FormatInt(n+1, 10), strconv.FormatInt(n-1, 10))
			}
		}
	}
	return slices.ContainsFunc(candidates, func(value string) bool { return allHold(all, &value) })
}

func allHold(all []corev1.NodeSelectorRequirement, value *string) bool {
	for _, r := range all {
		if !holds(r, value) {
			return false
		}
	}
	return true
}

// holds asks the scheduler's own code whether a label's value meets a requirement. Nil is an absent label.
func holds(r corev1.NodeSelectorRequirement, value *string) bool {
	var node corev1.Node
	var term corev1.NodeSelectorTerm
	if r.Key == nodeName {
		r.Key = metav1.ObjectNameField
		term.MatchFields = []corev1.NodeSelectorRequirement{r}
		node.Name = *value
	} else {
		term.MatchExpressions = []corev1.NodeSelectorRequirement{r}
		if value != nil {
			node.Labels = map[string]string{r.Key: *value}
		}
	}
	selector := &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{term}}
	matches, _ := nodeaffinity.NewLazyErrorNodeSelector(selector).Match(&node)
	return matches
}
