package code

// Faults between the layers of one cluster.
const (
	NoPool            Code = "fit/no-pool"
	StorageClass      Code = "fit/storage-class"
	AccessMode        Code = "fit/access-mode"
	WrongCloud        Code = "fit/wrong-cloud"
	IngressClass      Code = "fit/ingress-class"
	MissingObject     Code = "fit/missing-object"
	MissingKey        Code = "fit/missing-key"
	Port              Code = "fit/port"
	NoPods            Code = "fit/no-pods"
	ScaleTarget       Code = "fit/scale-target"
	TwoOwners         Code = "fit/two-owners"
	MissingDependency Code = "fit/missing-dependency"
)

func fitRules() []Rule {
	return []Rule{
		{NoPool, "A workload can run on no node pool",
			"Every pool lacks a label that it selects or has a taint that it does not tolerate, so its pods would stay Pending. It is a warning for a DaemonSet, which would only have no pods, and where a pool that the files do not describe may take it.",
			"Correct the selector, add the toleration, or label a pool. List labels that an operator adds under provides.nodeLabels. On EKS, declare autoMode or fargateProfiles if the cluster has them.", false},
		{StorageClass, "A claim names a storage class that the cluster lacks, or needs a default where there is none",
			"The claim, and the pods that mount it, would stay Pending.",
			"Name a class that the cluster has, release one, or list it under provides.storageClasses or provides.defaultStorageClass.", false},
		{AccessMode, "A claim asks a block disk for shared access",
			"An EBS volume or an Azure disk holds a file system for one node at a time, so the driver refuses the claim.",
			"Use ReadWriteOnce, or a class of EFS or Azure Files.", false},
		{WrongCloud, "A storage class uses another cloud's provisioner",
			"Its driver does not run on this cluster, so no claim of the class would be bound.",
			"Put the class under an !if, or in a chart that only that cloud's clusters release.", false},
		{IngressClass, "An Ingress names a class that the cluster lacks",
			"No controller would serve it.",
			"Name a class that the cluster has, release and vendor its controller, or list it under provides.ingressClasses.", false},
		{MissingObject, "An object refers to one that no release of the cluster has",
			"Unless it is installed by other means, pods will not start or traffic will not arrive.",
			"Correct the name, add the object, or list it under provides.objects.", false},
		{MissingKey, "A pod reads a key that the ConfigMap or Secret lacks",
			"The kubelet would not start the container.",
			"Correct the key, add it, or mark the reference optional.", false},
		{Port, "A port is not among those of the Service or pods that it refers to",
			"Traffic to it would have nowhere to go. It is a warning for a Service's spare port, since its other ports still work.",
			"Use one of the ports listed.", false},
		{NoPods, "A selector matches no pods",
			"Unless the pods come from elsewhere, a Service has no endpoints, a NetworkPolicy or a disruption budget protects nothing, and a pod with an affinity to them stays Pending.",
			"Make the selector match the pods' labels, or list their workload under provides.objects.", false},
		{ScaleTarget, "An autoscaler's target cannot be scaled",
			"Only a kind with replicas has the scale subresource.",
			"Aim it at a Deployment or a StatefulSet.", false},
		{TwoOwners, "One object is declared twice for a cluster",
			"Helm refuses to install an object that exists already or belongs to another release.",
			"Rename one, for example with release.name, or keep it in one release.", false},
		{MissingDependency, "A release uses another's CRD or class without depending on it",
			"On a new cluster it may be installed first, and fail or wait.",
			"Add the other release to its dependsOn.", false},
	}
}
