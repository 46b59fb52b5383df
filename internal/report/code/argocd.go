package code

// Faults of Argo CD's objects.
const (
	ArgoPath      Code = "argocd/path"
	ArgoInvalid   Code = "argocd/invalid"
	ArgoTemplate  Code = "argocd/template"
	ArgoProject   Code = "argocd/project"
	ArgoNamespace Code = "argocd/no-namespace"
	ArgoDelivery  Code = "argocd/delivery"
)

func argoRules() []Rule {
	return []Rule{
		{ArgoPath, "An Application names a folder or a file that the repository lacks",
			"Argo CD cannot make its manifests, so it never syncs.",
			"Correct the path. A source's path starts at the root of the repository, and a values file's at the chart.", true},
		{ArgoInvalid, "Argo CD cannot do what an Application asks",
			"For example, a source has settings for two tools, or a values file names a ref that no source has.",
			"Fix the line shown.", true},
		{ArgoTemplate, "An ApplicationSet cannot make its Applications",
			"A generator or the template fails, a parameter is not there, or two Applications get one name.",
			"Fix the line shown. With goTemplate a parameter is {{ .name }}, and without it {{ name }}.", true},
		{ArgoProject, "An Application does not fit its AppProject",
			"Argo CD refuses to sync an Application whose project is missing, or does not permit its source or destination.",
			"Correct the Application, or widen the project's sourceRepos or destinations.", false},
		{ArgoNamespace, "An object that Argo CD applies has no namespace",
			"Neither the object nor the Application's destination names one, so the sync fails.",
			"Set destination.namespace.", false},
		{ArgoDelivery, "A release cannot be delivered through Argo CD",
			"An Application takes no values from a Secret, so a value that is supplied at install time would be missing.",
			"Have the chart read a Secret that exists in the cluster, or deliver through Flux or helmfile.", true},
	}
}
