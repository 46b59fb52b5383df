package code

// What the Kubernetes API server refuses, beyond an object's shape.
const (
	KubeRemovedAPI  Code = "kube/removed-api"
	KubeNewer       Code = "kube/newer-api"
	KubeRequired    Code = "kube/required"
	KubeInvalid     Code = "kube/invalid-value"
	KubeName        Code = "kube/invalid-name"
	KubeConflict    Code = "kube/conflict"
	KubeDuplicate   Code = "kube/duplicate"
	KubeSelector    Code = "kube/selector"
	KubeReference   Code = "kube/reference"
	KubeNoCRD       Code = "kube/no-crd"
	KubeCRDRule     Code = "kube/crd-rule"
	KubePodSecurity Code = "kube/pod-security"
)

func kubeRules() []Rule {
	return []Rule{
		{KubeRemovedAPI, "The API version is no longer served",
			"Kubernetes removes a beta version some releases after its successor arrives, and a CRD may stop serving one.",
			"Move to the version that the hint names. Fields may differ between the two.", false},
		{KubeNewer, "This needs a newer cluster, or a feature gate",
			"With its default feature gates, the cluster's version refuses or drops this kind, field or value. It is an error if you name the cluster's version and no gate would help.",
			"Remove it, or name a version that has it, in the Cluster or with --kube-version. Silence this code where a cluster turns the feature on.", false},
		{KubeRequired, "The API server needs a field that is missing or empty",
			"It refuses the object. Some fields are needed only because of another, which the message names.",
			"Add the field.", false},
		{KubeInvalid, "The API server refuses the value",
			"The value has the right type, but is out of bounds or not of the form that the field takes.",
			"Write it as the message describes.", false},
		{KubeName, "A name, key or label has a form that Kubernetes refuses",
			"Names end up in DNS, in URLs and in file paths, so each has a limited length and alphabet.",
			"Keep to the characters and the length that the hint gives.", false},
		{KubeConflict, "The field cannot be set together with another, or in this place",
			"The API server refuses the combination, though each part is valid alone.",
			"Remove or change one of the two.", false},
		{KubeDuplicate, "An entry of a list repeats an earlier one",
			"Containers, ports, volumes and the like are told apart by a key, and the API server refuses two with the same.",
			"Rename or remove one.", false},
		{KubeSelector, "A workload's selector does not match its own pods",
			"The controller would never see the pods that it makes, so the API server refuses it.",
			"Give the pod template every label that the selector asks for.", false},
		{KubeReference, "A name refers to nothing in the same object",
			"A volume mount, a resource claim or a failure rule names a part of the pod that is not there.",
			"Correct the name, or add what it names.", false},
		{KubeNoCRD, "A custom resource was not checked, because its CRD is not in the input",
			"Only its CustomResourceDefinition says which fields and values a custom kind takes.",
			"Add the CRD to the input, or name its file or folder with --crds.", false},
		{KubeCRDRule, "A custom resource breaks a rule of its CRD",
			"The API server runs the CRD's x-kubernetes-validations and refuses the object. The message is the CRD's own.",
			"Change the object as the message says.", false},
		{KubePodSecurity, "A pod breaks the Pod Security level of its namespace",
			"Under the enforce label the API server refuses the pod. It accepts a workload, which then never gets one. Under the warn label it only warns.",
			"Change the pod as the message says, or lower the namespace's level. Silence this code where the cluster exempts the pod, or a webhook fixes it.", false},
	}
}
