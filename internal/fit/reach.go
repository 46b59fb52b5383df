package fit

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway/internal/platform/pool"
)

// poolIndex finds the pools that may take a pod, without a look at each of them.
type poolIndex struct {
	matcher
	pools []pool.Pool
	every []int
	// byLabel and byKey hold the pools whose label is known, and unsure those that have a key with a value that is not.
	byLabel       map[[2]string][]int
	byKey, unsure map[string][]int
	// alike groups the pools by the keys that they leave open, and special holds those that labels do not decide.
	alike   map[string][]int
	special []int

	vague   map[string][]int
	reaches map[string]*reach
	// last is the pool that took the last pod. Workloads tend to be alike, so it is tried first.
	last *pool.Pool
	// budget is how many more matches may go into listing all the pools of a pod.
	budget int
}

// matchesPerItem bounds the work of listing pools, for each pool and each object of a cluster.
const matchesPerItem = 100

func (x *index) indexPools() *poolIndex {
	p := &poolIndex{
		matcher: x.newMatcher(),
		pools:   x.allPools(),
		byLabel: map[[2]string][]int{},
		byKey:   map[string][]int{},
		unsure:  map[string][]int{},
		alike:   map[string][]int{},
		vague:   map[string][]int{},
		reaches: map[string]*reach{},
	}
	p.budget = matchesPerItem * (len(p.pools) + len(x.all))
	for i := range p.pools {
		p.addPool(i)
	}
	return p
}

func (p *poolIndex) addPool(i int) {
	one := &p.pools[i]
	p.every = append(p.every, i)
	if one.Incomplete || isFargate(*one) {
		p.special = append(p.special, i)
		return
	}
	name, _ := labelOf(one, nodeName)
	for _, label := range append(slices.Clip(one.Labels), name) {
		if label.Unknown {
			p.unsure[label.Key] = append(p.unsure[label.Key], i)
			continue
		}
		pair := [2]string{label.Key, label.Value}
		p.byLabel[pair] = append(p.byLabel[pair], i)
		p.byKey[label.Key] = append(p.byKey[label.Key], i)
	}
	for _, r := range one.Requirements {
		p.unsure[r.Key] = append(p.unsure[r.Key], i)
	}
	open := strings.Join(one.Open, " ")
	p.alike[open] = append(p.alike[open], i)
}

// vagueFor returns the pools that may have a label with any value.
func (p *poolIndex) vagueFor(key string) []int {
	found, done := p.vague[key]
	if done {
		return found
	}
	found = slices.Concat(p.special, p.unsure[key])
	for _, group := range p.alike {
		if !p.isOpen(&pool.Pool{Open: p.pools[group[0]].Open}, key) {
			continue
		}
		for _, i := range group {
			if _, known := labelOf(&p.pools[i], key); !known {
				found = append(found, i)
			}
		}
	}
	p.vague[key] = found
	return found
}

// candidates returns, in order, the pools that have what the rarest requirement of each term asks for.
func (p *poolIndex) candidates(d *demands) []int {
	const few = 8
	if len(p.pools) <= few {
		return p.every
	}
	found := slices.Clone(p.special)
	for _, term := range d.terms {
		var rarest [][]int
		fewest := len(p.pools)
		for _, r := range term {
			lists, narrows := p.having(r)
			count := 0
			for _, list := range lists {
				count += len(list)
			}
			if narrows && count < fewest {
				rarest = lists
				fewest = count
			}
		}
		if rarest == nil {
			return p.every
		}
		found = append(found, slices.Concat(rarest...)...)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// having returns lists that hold every pool which may meet a requirement, unless a pool without the label does.
func (p *poolIndex) having(r requirement) (lists [][]int, narrows bool) {
	switch r.Operator {
	case corev1.NodeSelectorOpNotIn, corev1.NodeSelectorOpDoesNotExist:
		return nil, false
	case corev1.NodeSelectorOpIn:
		for _, value := range r.Values {
			lists = append(lists, p.byLabel[[2]string{r.Key, value}])
		}
	default:
		lists = append(lists, p.byKey[r.Key])
	}
	return append(lists, p.vagueFor(r.Key)), true
}

// reach is the pools that may take some pods. Pods that ask the same of a node share one.
type reach struct {
	demands *demands
	// runs says that there is at least one.
	runs bool
	// fits lists them all, once listed is set.
	fits   []fitting
	listed bool

	// These are worked out from fits at first use.
	shapes  []nodeShape
	domains map[string]domains
}

// fitting is a pool that may take a pod.
type fitting struct {
	*pool.Pool
	index int
	sure  bool
}

func (p *poolIndex) reachOf(d *demands) *reach {
	key := d.signature(len(p.special) > 0)
	r := p.reaches[key]
	if r != nil {
		return r
	}
	r = &reach{demands: d, runs: p.last != nil && p.match(d, p.last).verdict != No}
	p.reaches[key] = r
	if r.runs {
		return r
	}
	for _, i := range p.candidates(d) {
		if p.match(d, &p.pools[i]).verdict != No {
			p.last = &p.pools[i]
			r.runs = true
			break
		}
	}
	return r
}

// list fills in a reach's pools. It returns false if that would pass the budget.
func (p *poolIndex) list(r *reach) bool {
	if r.listed || p.budget < 0 {
		return r.listed
	}
	candidates := p.candidates(r.demands)
	p.budget -= len(candidates)
	for _, i := range candidates {
		if verdict := p.match(r.demands, &p.pools[i]).verdict; verdict != No {
			r.fits = append(r.fits, fitting{&p.pools[i], i, verdict == Yes})
		}
	}
	r.listed = true
	return true
}

// maxSampled bounds the pools that a finding looks at, to say why they refuse a pod.
const maxSampled = 64

// sample returns all pools of a small cluster. Of a large one it returns some, those closest to the pod first.
func (p *poolIndex) sample(d *demands) []*pool.Pool {
	chosen := p.every
	if len(chosen) > maxSampled {
		closest := p.candidates(d)
		chosen = slices.Concat(closest[:min(len(closest), maxSampled)], chosen[:maxSampled])
		slices.Sort(chosen)
		chosen = slices.Compact(chosen)
	}
	pools := make([]*pool.Pool, len(chosen))
	for i, at := range chosen {
		pools[i] = &p.pools[at]
	}
	return pools
}
