// Package metal reads the metal block of a Cluster: machines that k0sctl
// installs k0s on, and whose Nodes a sync keeps in step.
package metal

import (
	"cmp"

	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/platform/metal/k0s"
	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
	"github.com/slipway/slipway/nodes"
)

// Shape returns the type of the metal block.
func Shape() *shape.Type { return shape.Of[nodes.Metal]() }

// Input is a metal block and its surroundings.
type Input struct {
	// Name is the cluster's.
	Name string
	// Spec is the metal block, as written.
	Spec *tree.Node
	// Resolver collects the missing profiles, which the caller reports.
	Resolver *pool.Resolver
	// Kubernetes is the version of a cluster that names none.
	Kubernetes version.Target
}

// Cluster is a compiled metal block. Where errors were logged, only Platform may be used.
type Cluster struct {
	// Platform has a pool for each node that takes workloads.
	Platform pool.Platform
	// K0s is what k0sctl.yaml is written from.
	K0s k0s.Cluster

	machines []machine
}

// machine is one node of the inventory.
type machine struct {
	nodes.Node
	// traits are what a sync gives it: its own and its profile's.
	traits pool.Traits
	// kubelet says that it has a Kubernetes Node.
	kubelet bool
}

// Compile checks a metal block and resolves its nodes.
func Compile(in Input, log *report.Log) *Cluster {
	concealSecrets(in.Spec.Get("k0s", "config"), log)
	checker := shape.Checker{Log: log, Missing: hintForField}
	spec := checker.Check(in.Spec, Shape(), "metal")
	list := spec.Get("nodes")
	settings := spec.Get("k0s")
	target := version.Of(settings.Get("version"), in.Kubernetes)
	c := compiler{
		name:      in.Name,
		resolver:  in.Resolver,
		version:   target.Minor,
		log:       log,
		hosts:     len(list.Elements()),
		sshSpec:   spec.Get("ssh"),
		names:     map[string]tree.Pos{},
		addresses: map[string]addressOwner{},
		warned:    map[keyAt]bool{},
	}
	shape.Decode(c.sshSpec, &c.ssh)
	checkSSH(c.sshSpec, log)
	checkK0s(settings, log)

	config := settings.Get("config")
	isDynamic := settings.Get("dynamicConfig").True()
	c.profiles = k0s.ReadProfiles(config, isDynamic)
	out := &Cluster{
		Platform: pool.Platform{
			Cloud:            pool.Metal,
			Kubernetes:       target,
			StorageClasses:   k0s.StorageClasses(config, target.Minor),
			AdmissionPlugins: k0s.AdmissionPlugins(config),
			Namespaces:       k0s.Namespaces(config),
		},
		K0s: k0s.Cluster{
			Name:          cmp.Or(settings.Get("name").Str(), in.Name),
			Version:       settings.Get("version").Str(),
			DynamicConfig: isDynamic,
			Config:        config,
		},
	}
	if spec.Is(tree.Unknown) || list.Is(tree.Unknown) {
		out.Platform.Pools = []pool.Pool{{Noun: "node", Pos: spec.Pos, Incomplete: true}}
	}
	onlyWorkers := true
	for _, item := range list.Elements() {
		m, p := c.node(item)
		out.machines = append(out.machines, m)
		out.K0s.Hosts = append(out.K0s.Hosts, m.Node)
		// A node whose role could not be read may be a worker, or a controller.
		if m.kubelet || m.Role == "" {
			out.Platform.Pools = append(out.Platform.Pools, p)
		}
		onlyWorkers = onlyWorkers && m.Role == nodes.Worker
	}
	k0s.Validate(config, target, c.layout, log)
	// A control plane that is run by other means has settings of its own.
	if !onlyWorkers {
		out.Platform.ServiceRanges = k0s.ServiceRanges(config)
		out.Platform.NodePorts = k0s.NodePorts(config)
	}
	if c.hosts > 0 && onlyWorkers {
		log.Warn(code.NoController, list.Pos, "%s has no controller, so it gets no k0sctl.yaml", report.ThisCluster).
			Hint("give a node the role controller or controller+worker; if the control plane is run by other means, silence %s", code.NoController)
	}
	return out
}

// Nodes returns the resolved nodes, for a sync. They carry nothing that k0s, its flags or the kubelet add.
func (c *Cluster) Nodes() []nodes.Node {
	list := make([]nodes.Node, len(c.machines))
	for i, m := range c.machines {
		list[i] = m.resolved()
	}
	return list
}

func (m machine) resolved() nodes.Node {
	n := m.Node
	if n.Role == nodes.Controller && m.kubelet {
		n.Role = nodes.ControllerWorker
	}
	n.Labels = pool.Texts(m.traits.Labels)
	n.Annotations = pool.Texts(m.traits.Annotations)
	n.Allocatable = pool.Texts(m.traits.Allocatable)
	for _, t := range m.traits.Taints {
		n.Taints = append(n.Taints, nodes.Taint{Key: t.Key, Value: t.Value, Effect: nodes.Effect(t.Effect)})
	}
	return n
}

// compiler holds what the nodes of one cluster are checked against.
type compiler struct {
	name     string
	resolver *pool.Resolver
	version  version.Minor
	log      *report.Log
	hosts    int
	profiles k0s.Profiles
	// layout is that of the nodes so far.
	layout k0s.Layout
	// ssh holds the settings for every node, and sshSpec is where they are written.
	ssh     nodes.SSH
	sshSpec *tree.Node

	names     map[string]tree.Pos
	addresses map[string]addressOwner
	// warned keeps a profile's entry from being reported for each of its nodes.
	warned map[keyAt]bool
}

// node checks one item of nodes. It returns it as a sync sees it, and as the scheduler does.
func (c *compiler) node(item *tree.Node) (machine, pool.Pool) {
	var m machine
	shape.Decode(item.Without("profile", "labels", "taints", "annotations", "allocatable"), &m.Node)
	m.SSH = m.SSH.Over(c.ssh)
	named := c.checkName(item.Get("name"))
	c.checkAddress(item, m.Node)
	c.checkClient(item.Get("ssh"), m.SSH)

	own := c.log.Part()
	p := pool.Pool{Noun: "node", Name: m.Name, Pos: item.Pos, Traits: pool.ReadTraits(item), Count: pool.One(item.Pos)}
	pool.CheckTraits(p.Traits, own)
	p.Incomplete = own.Failed() || m.Role == ""
	p = c.resolver.Resolve(p, item.Get("profile"))
	profile := item.Get("profile").Str()
	if _, found := c.resolver.Profiles[profile]; !found {
		m.Profile = profile // A sync refuses a node whose profile is not resolved.
	}

	host := k0s.Host{Role: m.Role, RolePos: item.At("role"), Name: m.Name, Alone: c.hosts == 1, Flags: item.Get("installFlags"), Version: c.version}
	install := k0s.ReadInstall(host, own)
	m.traits = p.Traits
	m.kubelet = install.Kubelet
	c.checkReserved(m.traits)
	c.checkInstall(item, m, install)
	if !p.Incomplete {
		c.checkSize(item, m)
	}

	// With --single, k0sctl does not tell the kubelet its name, so the Node gets the machine's own.
	if !install.Single {
		p.NodeName = m.Name
	}
	if named && !install.Single && pool.ValueFault(m.Name) == "" {
		hostname := pool.Entry{Key: "kubernetes.io/hostname", Value: m.Name, Pos: item.At("name"), Why: "from its kubelet"}
		install.Added.Labels = append(install.Added.Labels, hostname)
	}
	p = install.Register(p)
	p.Sysctls = c.profiles.Sysctls(install, c.log)
	c.layout.Single = c.layout.Single || install.Single
	if m.Role.IsController() {
		c.layout.Controllers++
	}
	p.Incomplete = p.Incomplete || own.Failed()
	return m, p
}

// hintForField explains the fields that people bring from k0sctl.yaml.
func hintForField(path []string, key string) string {
	switch {
	case len(path) == 1 && key == "hosts":
		return "the machines go under nodes"
	case len(path) == 3 && key == "hostname":
		return "the node's name is its host name"
	case len(path) == 3 && key == "noTaints":
		return "a controller+worker always takes workloads; to keep them off, give it a taint"
	}
	return ""
}
