// Package nodes describes the machines of a cluster: inventories, roles, SSH
// settings and profiles, and what must change to bring a live Node in line.
//
// Everything here is plain data and pure functions; nothing opens a connection.
// The struct fields are those of the YAML documents, under the same names.
// Package nodesync applies the changes to a cluster.
package nodes

import "cmp"

// Metal is a cluster of machines that you run yourself: the metal block of a Cluster.
type Metal struct {
	SSH   SSH    `json:"ssh,omitzero" doc:"SSH settings for every node. A node's own win, field by field."`
	K0s   K0s    `json:"k0s,omitzero" doc:"What k0sctl installs."`
	Nodes []Node `json:"nodes,omitempty" doc:"The machines. The first controller is the primary one."`
}

// K0s is the k0s section of k0sctl.yaml.
type K0s struct {
	// Name is the cluster's name in k0sctl.yaml; by default, the Cluster's.
	Name string `json:"name,omitempty" doc:"The cluster's name in k0sctl.yaml. Default: the Cluster's."`
	// Version is a release such as v1.34.1+k0s.0. Without one, k0sctl chooses.
	Version       string `json:"version,omitempty" doc:"A k0s release, such as v1.34.1+k0s.0."`
	DynamicConfig bool   `json:"dynamicConfig,omitempty" doc:"Keep the k0s configuration in the cluster after the first install."`
	// Config is a k0s ClusterConfig, which is passed on as it is.
	Config map[string]any `json:"config,omitempty" doc:"A k0s ClusterConfig, passed on as it is. Its settings go under spec."`
}

// Node is one machine.
type Node struct {
	// Name is the name of its Kubernetes Node.
	Name    string `json:"name,omitempty" shape:"required" doc:"The name of its Kubernetes Node, in lower case."`
	Role    Role   `json:"role,omitempty" shape:"required,enum=controller|worker|controller+worker" doc:"A plain controller runs no workloads and has no Node."`
	Address string `json:"address,omitempty" shape:"required" doc:"The IP address or host name that SSH reaches it at."`
	// Profile names the Profile that its own labels, taints and annotations go on top of.
	Profile string `json:"profile,omitempty" doc:"The name of a NodeProfile. The node's own entries win."`
	SSH     SSH    `json:"ssh,omitzero" doc:"SSH settings, over the cluster's."`
	// InstallFlags go to k0s install. Changing them makes k0sctl reinstall k0s on the machine.
	InstallFlags []string          `json:"installFlags,omitempty" doc:"Flags for k0s install. Changing them reinstalls k0s on the machine."`
	Labels       map[string]string `json:"labels,omitempty" doc:"Node labels. A key without a / gets the cluster's labelPrefix."`
	Taints       []Taint           `json:"taints,omitempty" doc:"Node taints."`
	Annotations  map[string]string `json:"annotations,omitempty" doc:"Node annotations."`
	// Allocatable is what the node has for pods, such as {"cpu": "4", "memory": "15Gi"}. Workloads are checked against it, and a sync does not write it.
	Allocatable map[string]string `json:"allocatable,omitempty" doc:"What the node has for pods, as in its status: cpu, memory, pods and the like."`
}

// Role says what k0s runs on a machine.
type Role string

const (
	// Controller runs the control plane alone. It has no Kubernetes Node.
	Controller Role = "controller"
	// Worker runs workloads.
	Worker Role = "worker"
	// ControllerWorker runs both.
	ControllerWorker Role = "controller+worker"
)

// IsController reports whether the role runs the control plane.
func (r Role) IsController() bool { return r == Controller || r == ControllerWorker }

// IsWorker reports whether the role runs workloads.
func (r Role) IsWorker() bool { return r == Worker || r == ControllerWorker }

// SSH says how k0sctl reaches a machine. A zero field is unset.
type SSH struct {
	// User defaults to root, and Port to 22.
	User    string `json:"user,omitempty" doc:"The user to log in as. Default: root."`
	Port    int    `json:"port,omitempty" shape:"min=1,max=65535" doc:"Default: 22."`
	KeyPath string `json:"keyPath,omitempty" doc:"The private key's file, on the machine that runs k0sctl."`
	// KnownHostsPath implies OpenSSH.
	KnownHostsPath string   `json:"knownHostsPath,omitempty" doc:"A known_hosts file. It implies openSSH."`
	Bastion        *Bastion `json:"bastion,omitempty" doc:"A host to connect through."`
	// OpenSSH makes k0sctl run the ssh program in place of its own client.
	OpenSSH *bool `json:"openSSH,omitempty" doc:"Run the ssh program in place of k0sctl's own client."`
	// DisableMultiplexing opens a connection for each command, and implies OpenSSH.
	DisableMultiplexing *bool `json:"disableMultiplexing,omitempty" doc:"Open a connection for each command. It implies openSSH."`
}

// Over returns the settings with every unset field taken from defaults. A bastion is taken whole.
func (s SSH) Over(defaults SSH) SSH {
	return SSH{
		User:                cmp.Or(s.User, defaults.User),
		Port:                cmp.Or(s.Port, defaults.Port),
		KeyPath:             cmp.Or(s.KeyPath, defaults.KeyPath),
		KnownHostsPath:      cmp.Or(s.KnownHostsPath, defaults.KnownHostsPath),
		Bastion:             cmp.Or(s.Bastion, defaults.Bastion),
		OpenSSH:             cmp.Or(s.OpenSSH, defaults.OpenSSH),
		DisableMultiplexing: cmp.Or(s.DisableMultiplexing, defaults.DisableMultiplexing),
	}
}

// Bastion is a host that SSH connects through.
type Bastion struct {
	Address string `json:"address,omitempty" shape:"required" doc:"Its IP address or host name."`
	User    string `json:"user,omitempty" doc:"Default: root."`
	Port    int    `json:"port,omitempty" shape:"min=1,max=65535" doc:"Default: 22."`
	KeyPath string `json:"keyPath,omitempty" doc:"The private key's file."`
}

// Taint keeps away the pods that do not tolerate it. A node has at most one for each key and effect.
type Taint struct {
	Key    string `json:"key,omitempty" shape:"required" doc:"The taint's key, without its value."`
	Value  string `json:"value,omitempty" doc:"The taint's value, which may be empty."`
	Effect Effect `json:"effect,omitempty" shape:"required,enum=NoSchedule|PreferNoSchedule|NoExecute"`
}

// String returns key=value:Effect as kubectl spells it, or key:Effect where there is no value.
func (t Taint) String() string { return t.internal().String() }

// Effect is what a taint does to the pods that do not tolerate it.
type Effect string

const (
	// NoSchedule keeps new pods away.
	NoSchedule Effect = "NoSchedule"
	// PreferNoSchedule keeps new pods away while there is room elsewhere.
	PreferNoSchedule Effect = "PreferNoSchedule"
	// NoExecute also evicts running pods.
	NoExecute Effect = "NoExecute"
)

// Profile is what many nodes share, on any platform: the spec of a NodeProfile.
type Profile struct {
	Description string            `json:"description,omitempty"`
	Labels      map[string]string `json:"labels,omitempty"`
	Taints      []Taint           `json:"taints,omitempty"`
	// Annotations reach metal nodes only.
	Annotations map[string]string `json:"annotations,omitempty"`
	// Allocatable is what each node has for pods. On a cloud pool it overrides what follows from the machine's size.
	Allocatable map[string]string `json:"allocatable,omitempty"`
}
