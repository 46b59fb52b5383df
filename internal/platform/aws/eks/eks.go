// Package eks reads the eks block of a Cluster, which describes a cluster that is made by other means.
package eks

import (
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
	"github.com/slipway/slipway/nodes"
)

// noDefaultClassSince is the version from which gp2 is not the default class of a new cluster.
const noDefaultClassSince version.Minor = 30

// Shape returns the type of the eks block.
func Shape() *shape.Type { return shape.Of[nodes.EKS]() }

// Compile checks an eks block, and returns its pools and what EKS installs.
// The fallback is the version of a cluster that names none.
func Compile(spec *tree.Node, r *pool.Resolver, fallback version.Target, log *report.Log) pool.Platform {
	checker := shape.Checker{Log: log, Missing: hintForField}
	spec = checker.Check(spec, Shape(), "eks")
	checkVersion(spec.Get("kubernetesVersion"), log)
	target := version.Of(spec.Get("kubernetesVersion"), fallback)
	gp2 := pool.StorageClass{Name: "gp2", Provisioner: "kubernetes.io/aws-ebs", Default: target.Minor < noDefaultClassSince}
	platform := pool.Platform{
		Cloud:            pool.EKS,
		Kubernetes:       target,
		StorageClasses:   []pool.StorageClass{gp2},
		AdmissionPlugins: []pool.AdmissionPlugin{pool.ExtendedResourceToleration},
		AutoMode:         spec.Get("autoMode").IsSet(),
		NodePorts:        pool.DefaultNodePorts(),
	}
	platform.Pools = append(platform.Pools, nodeGroups(spec.Get("nodeGroups"), r, target, log)...)
	platform.Pools = append(platform.Pools, autoModePools(spec.Get("autoMode"))...)
	platform.Pools = append(platform.Pools, fargateProfiles(spec.Get("fargateProfiles"), log)...)
	if mayHaveOtherPools(spec) {
		platform.Pools = append(platform.Pools, pool.Pool{Noun: "node group", Pos: spec.Pos, Incomplete: true})
	}
	return platform
}

// mayHaveOtherPools reports whether a whole list of pools could not be read.
func mayHaveOtherPools(spec *tree.Node) bool {
	return spec.Is(tree.Unknown) ||
		spec.Get("nodeGroups").Is(tree.Unknown) ||
		spec.Get("fargateProfiles").Is(tree.Unknown) ||
		spec.Get("autoMode").HasUnknown()
}

func checkVersion(n *tree.Node, log *report.Log) {
	if !n.Is(tree.String) {
		return
	}
	target, ok := version.Parse(n.Text)
	if !ok {
		log.Error(code.Invalid, n.Pos, "%q is not a version of Kubernetes", n.Text).Hint("write it as %s", version.Default)
		return
	}
	if target.Known() {
		return
	}
	finding := log.Warn(code.Invalid, n.Pos, "Slipway knows Kubernetes %s to %s, so it checks little that is particular to %s", version.Oldest, version.Newest, target.Minor)
	// A YAML formatter makes 1.3 of an unquoted 1.30.
	if meant := (version.Target{Minor: target.Minor * 10}); meant.Known() {
		finding.Hint("did you mean %q?", meant.Minor)
	}
}

// hintForField explains the fields that people bring from eksctl and from AWS's API.
func hintForField(path []string, key string) string {
	if len(path) != 1 {
		return hintForGroupField(key)
	}
	switch key {
	case "version":
		return "did you mean kubernetesVersion?"
	case "managedNodeGroups":
		return "list them under nodeGroups"
	case "autoModeConfig", "computeConfig":
		return "did you mean autoMode?"
	}
	return ""
}

func hintForGroupField(key string) string {
	switch key {
	case "scalingConfig", "desiredSize", "desiredCapacity":
		return "give the group minSize and maxSize"
	case "availabilityZones", "subnets":
		return "did you mean zones?"
	case "spot":
		return "write capacityType: SPOT"
	case "amiFamily":
		return "did you mean amiType?"
	}
	return ""
}

func nodeGroups(list *tree.Node, r *pool.Resolver, target version.Target, log *report.Log) []pool.Pool {
	var pools []pool.Pool
	open := nodeGroupLabels(target)
	names := newNames("node group")
	for _, group := range list.Elements() {
		own := log.Part()
		p := pool.Pool{Noun: names.noun, Name: group.Get("name").Str(), Pos: group.Pos, Traits: pool.ReadTraits(group), Open: open}
		pool.CheckTraits(p.Traits, own)
		named := names.add(group.Get("name"), own)
		p.Incomplete = own.Failed() || !named
		p = r.Resolve(p, group.Get("profile"))
		p.Annotations = nil
		nameLabel := pool.Entry{Key: "eks.amazonaws.com/nodegroup", Value: p.Name, Unknown: !named, Pos: group.Pos, Why: "as an EKS node group"}
		p.Traits = p.Over(pool.Traits{Labels: []pool.Entry{nameLabel}})
		sizes := log.Part()
		addMachines(&p, group, sizes)
		p.Incomplete = p.Incomplete || sizes.Failed()
		pools = append(pools, p)
	}
	return pools
}

// names checks the names of a cluster's node groups, or of its Fargate profiles.
type names struct {
	noun  string
	first map[string]tree.Pos
}

func newNames(noun string) names { return names{noun: noun, first: map[string]tree.Pos{}} }

// add reports whether a name is valid and new, and logs why not.
func (n names) add(name *tree.Node, log *report.Log) bool {
	if !name.Is(tree.String) {
		return false
	}
	fault := pool.ValueFault(name.Text)
	if name.Text == "" {
		fault = "is empty"
	}
	if fault != "" {
		log.Error(code.Invalid, name.Pos, "the %s's name %q %s", n.noun, name.Text, fault).
			Hint("EKS makes it the value of a label: use at most 63 letters, digits, - and _")
		return false
	}
	if at, repeated := n.first[name.Text]; repeated {
		log.Error(code.RepeatedNode, name.Pos, "there are two %ss named %s", n.noun, name.Text).
			Note(at, "the first is here").Hint("rename or remove one")
		return false
	}
	n.first[name.Text] = name.Pos
	return true
}
