package code

// Faults of a kustomization.
const (
	KustomizeInvalid Code = "kustomize/invalid"
	KustomizePath    Code = "kustomize/path"
	KustomizeBuild   Code = "kustomize/build"
	KustomizeLimit   Code = "kustomize/limit"
)

func kustomizeRules() []Rule {
	return []Rule{
		{KustomizeInvalid, "kustomize refuses the kustomization file",
			"It is empty, has the wrong header, includes itself, or lists a Component as a resource or the other way round. Nothing is built from it.",
			"Fix the line shown.", true},
		{KustomizePath, "A kustomization names a file or folder that cannot be read",
			"kustomize stops there, so none of the root's objects is applied.",
			"Correct the path, which starts from the kustomization's folder. If the file is generated at deploy time, add it to .gitignore, and it counts as not checked.", true},
		{KustomizeBuild, "kustomize cannot build the root",
			"Most often a patch, a generator or a replacement names an object or a field that is not there, or an object is there twice.",
			"Fix the entry shown. kustomize build on the root gives the same verdict.", true},
		{KustomizeLimit, "A root is past one of Slipway's limits",
			"Aliases, copies and shared bases can multiply without end, so the size of a root's output is limited.",
			"Repeat less, or split the root. The limits are in docs/kustomize.md.", true},
	}
}
