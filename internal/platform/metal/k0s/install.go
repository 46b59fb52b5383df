package k0s

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
	"github.com/slipway/slipway/nodes"
)

const (
	// roleLabel is k0s's own label for a Node's role, which a kubelet may set.
	roleLabel = "node.k0sproject.io/role"
	// rolePrefix begins Kubernetes' labels for a role, which a kubelet may not set.
	rolePrefix = "node-role.kubernetes.io/"

	// controlPlaneTaintSince is the version from which a controller's taint is control-plane, and not master.
	controlPlaneTaintSince version.Minor = 33

	byFlags      = "by its installFlags"
	asController = "as a k0s controller"
)

// Host is a machine that k0s is to be installed on.
type Host struct {
	Role    nodes.Role
	RolePos tree.Pos
	// Name is that of its Node, and Alone says that the cluster has no other host.
	Name  string
	Alone bool
	// Flags is its list of installFlags, or nil.
	Flags *tree.Node
	// Version is that of k0s, which follows Kubernetes'.
	Version version.Minor
}

// Install is what installing k0s does on a machine, before any sync.
type Install struct {
	// Kubelet says that the machine has a Node.
	Kubelet bool
	// Single says that the machine is a cluster by itself. SinglePos is where the flag --single is.
	Single    bool
	SinglePos tree.Pos
	// Flagged are the labels and taints that the flags give its Node, and Added those that k0s adds.
	Flagged, Added pool.Traits

	controller, noTaints, cloudProvider bool
	// profile is the flag --profile, and sysctls are the unsafe ones that the kubelet's flags allow.
	profile flag
	sysctls []string
}

// ReadInstall checks a host's installFlags, and works out what they and its role give its Node.
func ReadInstall(h Host, log *report.Log) Install {
	in := Install{
		Kubelet:    h.Role.IsWorker(),
		Flagged:    pool.Traits{Incomplete: h.Flags.HasUnknown()},
		controller: h.Role.IsController(),
		noTaints:   h.Role == nodes.ControllerWorker, // Slipway writes noTaints for this role.
	}
	flags := readFlags(h.Flags, log)
	for _, f := range flags {
		in.apply(f, log)
	}
	for _, f := range flags {
		in.checkForK0sctl(h, f, log)
	}
	pool.CheckTraits(in.Flagged, log)
	in.Flagged.Labels = lastOfEachKey(in.Flagged.Labels)
	if !in.controller {
		return in
	}
	in.Added.Labels = []pool.Entry{
		{Key: roleLabel, Value: "control-plane", Pos: h.RolePos, Why: asController},
		{Key: rolePrefix + "control-plane", Value: "true", Pos: h.RolePos, Why: asController},
	}
	if !in.noTaints && !in.Single {
		in.Added.Taints = []pool.Taint{{Key: controllerTaint(h.Version), Effect: corev1.TaintEffectNoSchedule, Pos: h.RolePos, Why: asController}}
	}
	return in
}

// checkForK0sctl reports a flag that k0sctl refuses on this host.
func (in *Install) checkForK0sctl(h Host, f flag, log *report.Log) {
	_, err := strconv.ParseBool(f.value)
	isWorker := in.Kubelet && !in.Single
	switch {
	// k0sctl validates the hosts one by one only where there are several.
	case f.name == "--no-taints" && f.on() && !h.Alone && h.Role != "" && !in.Flagged.Incomplete && (!in.controller || !in.Kubelet):
		log.Error(code.InstallFlag, f.pos, "k0sctl takes --no-taints only on a controller+worker, and this node is a %s", h.Role).Hint("remove the flag")
	case f.name == "--enable-cloud-provider" && f.value != "" && err != nil && isWorker:
		log.Error(code.InstallFlag, f.pos, "--enable-cloud-provider takes true or false, not %q", f.value).Hint("write the flag alone: k0s then gives the kubelet --cloud-provider=external")
	case f.name == "--kubelet-extra-args" && isWorker && h.Name != "":
		for _, inner := range kubeletFlags(f) {
			if inner.name == "--hostname-override" && inner.value != h.Name {
				log.Error(code.InstallFlag, f.pos, "k0sctl stops when --hostname-override is %s, and the node's name is %s", inner.value, h.Name).Hint("remove it: the node's name is its host name")
			}
		}
	}
}

func controllerTaint(v version.Minor) string {
	if v < controlPlaneTaintSince {
		return rolePrefix + "master"
	}
	return rolePrefix + "control-plane"
}

func (in *Install) apply(f flag, log *report.Log) {
	switch {
	// For these two, k0sctl changes the host's role to match the flag.
	case f.name == "--enable-worker" && f.on():
		in.Kubelet = true
		in.controller = true
	case f.isSingle():
		in.Kubelet = true
		in.controller = true
		in.Single = true
		in.SinglePos = f.pos

	case f.name == "--no-taints":
		in.noTaints = f.on()
	case f.name == "--enable-cloud-provider":
		in.cloudProvider = f.on()
	case f.name == "--profile":
		in.profile = f
	case f.name == "--labels":
		in.addLabels(f, log)
	case f.name == "--taints":
		in.addTaints(f, log)
	case f.name == "--kubelet-extra-args":
		for _, inner := range kubeletFlags(f) {
			in.applyToKubelet(inner, log)
		}
	}
}

func (in *Install) applyToKubelet(f flag, log *report.Log) {
	switch f.name {
	case "--node-labels":
		in.addLabels(f, log)
	case "--register-with-taints":
		in.addTaints(f, log)
	case "--allowed-unsafe-sysctls":
		in.sysctls = append(in.sysctls, f.items()...)
	case "--cloud-provider":
		in.cloudProvider = f.value != ""
	}
}

func (in *Install) addLabels(f flag, log *report.Log) {
	for _, item := range f.items() {
		// The kubelet gives a key with no = the empty value.
		key, value, _ := strings.Cut(item, "=")
		label := pool.Entry{Key: strings.TrimSpace(key), Value: strings.TrimSpace(value), Pos: f.pos, Why: byFlags}
		if !pool.KubeletTakes(label.Key) {
			log.Error(code.InstallFlag, f.pos, "the kubelet exits when it is given the label %s: it may not set most keys under kubernetes.io and k8s.io", label.Key).
				Hint("move it to the node's labels, which `slipway nodes apply` sets")
			continue
		}
		in.Flagged.Labels = append(in.Flagged.Labels, label)
	}
}

func (in *Install) addTaints(f flag, log *report.Log) {
	for _, item := range f.items() {
		rest, effect, _ := strings.Cut(item, ":")
		key, value, _ := strings.Cut(rest, "=")
		switch nodes.Effect(effect) {
		case nodes.NoSchedule, nodes.PreferNoSchedule, nodes.NoExecute:
			taint := pool.Taint{Key: key, Value: value, Effect: corev1.TaintEffect(effect), Pos: f.pos, Why: byFlags}
			in.Flagged.Taints = append(in.Flagged.Taints, taint)
		default:
			log.Error(code.InstallFlag, f.pos, "%s takes key=value:Effect, not %q", f.name, item).
				Hint("end it in :NoSchedule, :PreferNoSchedule or :NoExecute")
		}
	}
}

// lastOfEachKey drops the labels that a later flag sets again.
func lastOfEachKey(labels []pool.Entry) []pool.Entry {
	last := map[string]int{}
	for i, e := range labels {
		last[e.Key] = i
	}
	var kept []pool.Entry
	for i, e := range labels {
		if last[e.Key] == i {
			kept = append(kept, e)
		}
	}
	return kept
}

// Registered returns the labels and taints of the Node before any sync.
func (in *Install) Registered() pool.Traits { return in.Flagged.Over(in.Added) }

// Register takes a node with the labels and taints of its inventory, and adds those that its Node gets from k0s.
func (in *Install) Register(p pool.Pool) pool.Pool {
	p.Traits = p.Over(in.Registered())
	p.Incomplete = p.Incomplete || p.Traits.Incomplete
	p.Open = append(pool.HostLabels(), corev1.LabelWindowsBuild)
	if in.cloudProvider {
		p.Open = append(p.Open, pool.CloudLabels()...)
	}
	in.addRole(&p)
	return p
}

// addRole does what k0s does once a minute. If a Node has node.k0sproject.io/role=edge
// and no label under node-role.kubernetes.io, it gets node-role.kubernetes.io/edge=true.
func (in *Install) addRole(p *pool.Pool) {
	isOwnRole := func(e pool.Entry) bool { return e.Key == roleLabel }
	i := slices.IndexFunc(p.Labels, isOwnRole)
	if i < 0 {
		return
	}
	role := p.Labels[i]
	hasRole := slices.ContainsFunc(p.Labels, func(e pool.Entry) bool { return strings.HasPrefix(e.Key, rolePrefix) })
	switch {
	case role.Unknown:
		p.Open = append(p.Open, rolePrefix+"*")
	case !hasRole:
		p.Labels = append(p.Labels, pool.Entry{Key: rolePrefix + role.Value, Value: "true", Pos: role.Pos, Why: "from k0s"})
	case slices.ContainsFunc(in.Flagged.Labels, isOwnRole):
		// The Node registers with k0s's label, so k0s may get there before the sync adds another role.
		p.Open = append(p.Open, rolePrefix+role.Value)
	}
}
