package code

// Faults in nodes, node groups and their profiles.
const (
	MissingProfile   Code = "nodes/missing-profile"
	NodeKey          Code = "nodes/invalid-key"
	NodeValue        Code = "nodes/invalid-value"
	RepeatedTaint    Code = "nodes/repeated-taint"
	KeyCollision     Code = "nodes/key-collision"
	ReservedKey      Code = "nodes/reserved-key"
	AnnotationSize   Code = "nodes/annotation-size"
	RepeatedNode     Code = "nodes/repeated-name"
	RepeatedAddress  Code = "nodes/repeated-address"
	NoController     Code = "nodes/no-controller"
	NoKubelet        Code = "nodes/no-kubelet"
	InstallFlag      Code = "nodes/install-flag"
	K0sSetting       Code = "nodes/k0s"
	KustodianIgnored Code = "nodes/not-read"
)

func nodesRules() []Rule {
	return []Rule{
		{MissingProfile, "A node or pool names a NodeProfile that does not exist",
			"It would lack the profile's labels and taints, and a sync would remove them.",
			"Correct the name, or add the profile's file to the paths given.", true},
		{NodeKey, "The key of a node label, taint or annotation is not valid",
			"The API server refuses the whole write to a Node for one bad key.",
			"Use at most 63 letters, digits, dashes, underscores and dots, with a letter or digit at each end, after an optional lower-case domain and a slash.", true},
		{NodeValue, "The value of a node label or taint is not valid",
			"The API server refuses the whole write to a Node for one bad value. A null is only a warning, and is taken as the empty string.",
			"Use at most 63 letters, digits, dashes, underscores and dots, with a letter or digit at each end, or \"\". An annotation takes any text.", true},
		{RepeatedTaint, "A list has two taints of one key and effect",
			"A Node holds one taint for each key and effect. One key with two effects is fine.",
			"Remove one, or change its effect.", true},
		{KeyCollision, "Two label keys become one once the prefix is added",
			"With the labelPrefix example.org, disk and example.org/disk are the same label.",
			"Spell the key one way.", true},
		{ReservedKey, "The key belongs to Kubernetes or to Slipway",
			"The kubelet and the node controllers write their own keys back, so they and a sync would undo each other. Slipway keeps its ledger under slipway/ledger.",
			"Use a key under a domain of your own.", true},
		{AnnotationSize, "A node's annotations are too large",
			"A Node holds 262,144 bytes of annotation keys and values, from all writers together, Slipway's ledger included.",
			"Keep large text in a ConfigMap.", true},
		{RepeatedNode, "Two nodes, node groups or Fargate profiles of a cluster have one name",
			"Both would describe the same machines, and undo each other's labels.",
			"Rename or remove one.", true},
		{RepeatedAddress, "Two nodes have one address and SSH port",
			"They are one machine, and k0sctl refuses a host that is listed twice.",
			"Correct the address, or give each its own ssh.port.", true},
		{NoController, "A metal cluster has no controller",
			"k0sctl needs one, so no k0sctl.yaml is written. The nodes can still be synced.",
			"Give a node the role controller or controller+worker. If the control plane is run by other means, silence this code.", false},
		{NoKubelet, "A plain controller has labels, taints or annotations",
			"A k0s controller runs no kubelet and has no Node to carry them.",
			"Give it the role controller+worker, or remove them.", false},
		{InstallFlag, "Installing k0s would fail, or would contradict the inventory",
			"k0sctl refuses unbalanced quotes, and the kubelet exits on a malformed label or taint, or on most labels under kubernetes.io and k8s.io. A value that k0s registers and the inventory contradicts is a conflict at the first sync.",
			"Move labels and taints to the node's labels and taints, which `slipway nodes apply` keeps in step.", true},
		{K0sSetting, "k0s refuses a setting, or a k0s or SSH setting may not do what it seems to",
			"k0s validates its config before it starts, and silently drops some unknown fields. k0sctl downloads k0s by its exact version, reads only the spec of its config, and expands no $ variable in the file that Slipway writes.",
			"Write it as the hint says.", false},
		{KustodianIgnored, "Part of a kustodian project is not read",
			"A field that kustodian does not have, a path that does not exist, or a node that no cluster takes has no effect.",
			"Correct it, move it, or remove it.", false},
	}
}
