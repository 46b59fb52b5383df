package k0s

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// lastWithOpenEBS is the last version of k0s that bundles OpenEBS.
const lastWithOpenEBS version.Minor = 30

// StorageClasses returns those that k0s installs for a ClusterConfig, which may be nil.
func StorageClasses(config *tree.Node, v version.Minor) []pool.StorageClass {
	storage := config.Get("spec", "extensions", "storage")
	if v > lastWithOpenEBS || storage.Get("type").Str() != "openebs_local_storage" {
		return nil
	}
	const provisioner = "openebs.io/local"
	return []pool.StorageClass{
		{Name: "openebs-hostpath", Provisioner: provisioner, Default: storage.Get("create_default_storage_class").True()},
		{Name: "openebs-device", Provisioner: provisioner},
	}
}

// AdmissionPlugins returns those that a ClusterConfig, which may be nil, turns on.
func AdmissionPlugins(config *tree.Node) []pool.AdmissionPlugin {
	enabled := flag{value: config.Get("spec", "api", "extraArgs", "enable-admission-plugins").Str()}
	var plugins []pool.AdmissionPlugin
	for _, name := range enabled.items() {
		plugins = append(plugins, pool.AdmissionPlugin(name))
	}
	return plugins
}

const defaultServiceRange = "10.96.0.0/12"

// ServiceRanges returns the range of a cluster's Services, or nil if a ClusterConfig, which may be nil, does not settle it.
func ServiceRanges(config *tree.Node) []string {
	network := getFold(config, "spec", "network")
	if config.HasUnknown() || getFold(config, "spec", "api", "extraArgs", "service-cluster-ip-range") != nil {
		return nil
	}
	return []string{cmp.Or(getFold(network, "serviceCIDR").Str(), defaultServiceRange)}
}

// NodePorts returns the range that a ClusterConfig gives the API server, or zero if that is not known.
func NodePorts(config *tree.Node) pool.PortRange {
	api := getFold(config, "spec", "api")
	given := getFold(api, "extraArgs", "service-node-port-range")
	if config.HasUnknown() || getFold(api, "rawArgs") != nil {
		return pool.PortRange{}
	}
	if given == nil {
		return pool.DefaultNodePorts()
	}
	var ports pool.PortRange
	if _, err := fmt.Sscanf(given.Str(), "%d-%d", &ports.First, &ports.Last); err != nil {
		return pool.PortRange{}
	}
	return ports
}

// Namespaces returns those that k0s makes for the charts of a ClusterConfig.
func Namespaces(config *tree.Node) []string {
	var names []string
	for _, chart := range getFold(config, "spec", "extensions", "helm", "charts").Elements() {
		names = append(names, getFold(chart, "namespace").Str())
	}
	return names
}

// Profiles is the workerProfiles of a ClusterConfig.
type Profiles struct {
	// values holds the kubelet's settings, by the name of the profile.
	values map[string]*tree.Node
	// open says that the cluster may have other profiles, or other values in these.
	open bool
}

// ReadProfiles returns those of a ClusterConfig, which may be nil. isDynamic says that it can be changed in the cluster.
func ReadProfiles(config *tree.Node, isDynamic bool) Profiles {
	p := Profiles{values: map[string]*tree.Node{"default": nil, "default-windows": nil}, open: isDynamic || config.HasUnknown()}
	for _, profile := range getFold(config, "spec", "workerProfiles").Elements() {
		p.values[getFold(profile, "name").Str()] = getFold(profile, "values")
	}
	return p
}

// Sysctls returns the unsafe sysctls that a machine's kubelet allows. It warns of a profile that the config lacks.
func (p Profiles) Sysctls(in Install, log *report.Log) pool.Sysctls {
	name := cmp.Or(in.profile.value, "default")
	values, exists := p.values[name]
	if !exists && !p.open && in.Kubelet {
		log.Warn(code.InstallFlag, in.profile.pos, "k0s.config has no worker profile %s, and the worker does not start without it", name).
			Hint("add it to spec.workerProfiles").Hint("%s", suggest.Hint(name, slices.Sorted(maps.Keys(p.values))))
	}
	sysctls := pool.Sysctls{Known: exists && !p.open && !in.Flagged.Incomplete, Allowed: in.sysctls}
	sysctls.Setting = "allowedUnsafeSysctls in a worker profile, or the install flag --kubelet-extra-args=--allowed-unsafe-sysctls=NAME"
	for _, item := range values.Get("allowedUnsafeSysctls").Elements() {
		sysctls.Allowed = append(sysctls.Allowed, item.Str())
	}
	return sysctls
}
