package code

// Faults of Flux's objects.
const (
	FluxPath       Code = "flux/path"
	FluxMissing    Code = "flux/missing"
	FluxCycle      Code = "flux/cycle"
	FluxSubstitute Code = "flux/substitute"
	FluxUnset      Code = "flux/unset-variable"
	FluxEncrypted  Code = "flux/encrypted"
	FluxNamespace  Code = "flux/no-namespace"
	FluxInvalid    Code = "flux/invalid"
	FluxDelivery   Code = "flux/delivery"
	FluxLimit      Code = "flux/limit"
)

func fluxRules() []Rule {
	return []Rule{
		{FluxPath, "A Flux object names a path that its source lacks",
			"The Kustomization or HelmRelease never becomes ready, and nothing of it is applied.",
			"Correct the path, which starts at the root of the source. If an ignore pattern removes it, change the pattern.", true},
		{FluxMissing, "A Flux object refers to a source, a dependency or data that is in no file",
			"Flux waits for it for ever, unless something else creates it. A reference with no namespace means the object's own.",
			"Correct the name or the namespace, or add the object. If it is made by other means, silence this code on the object.", false},
		{FluxCycle, "Kustomizations or HelmReleases depend on each other",
			"Each waits for the next to be ready, so on a new cluster none is ever applied.",
			"Remove one entry of dependsOn.", false},
		{FluxSubstitute, "Flux cannot substitute the variables of an object",
			"It substitutes in the printed YAML of every object, scripts and dashboards too, and one failure stops the whole Kustomization.",
			"Write $${ for a literal ${, or annotate the object with kustomize.toolkit.fluxcd.io/substitute: disabled.", true},
		{FluxUnset, "A variable has no value and no default",
			"From kustomize-controller 1.9 the build fails. Older versions put in empty text.",
			"Set it under postBuild, give it a default as in ${NAME:=x}, or write $${NAME} to keep it as text.", false},
		{FluxEncrypted, "An object is encrypted with SOPS, but its Kustomization does not decrypt",
			"Flux refuses to apply it.",
			"Add decryption: {provider: sops} to the Kustomization, with the secretRef of its key.", false},
		{FluxNamespace, "An object that Flux applies has no namespace",
			"Unlike kubectl, Flux has no default namespace, so the whole Kustomization fails.",
			"Set targetNamespace on the Kustomization, or a namespace in the kustomization or on the object.", false},
		{FluxInvalid, "Flux cannot do what an object asks",
			"For example, a folder with no kustomization holds a file that is no manifest, or a ConfigMap lacks the key that valuesFrom names.",
			"Fix the line shown.", true},
		{FluxDelivery, "A release cannot be delivered through Flux as it stands",
			"Nobody is there to supply a value at install time, so Flux must read it from a Secret. Flux also adds the commit to the version of a chart in Git.",
			"Name the Secret with the release's valuesSecret. In a label, replace the + of the chart's version.", true},
		{FluxLimit, "An entry is past one of Slipway's limits",
			"Objects of Flux and Argo CD can create each other without end, so the size of an entry's output is limited.",
			"Look for an object that applies a copy of itself under another name. The limits are in docs/entries.md.", true},
	}
}
