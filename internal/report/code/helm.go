package code

// Faults of native Helm charts.
const (
	HelmChart    Code = "helm/chart"
	HelmTemplate Code = "helm/template"
	HelmRender   Code = "helm/render"
	HelmSchema   Code = "helm/schema"
)

func helmRules() []Rule {
	return []Rule{
		{HelmChart, "Helm cannot load a chart",
			"The chart is not where the release says, one of its files is unreadable, or a dependency is missing.",
			"Correct the path or the file. A path starts at the file that holds it, and stays within the root.", true},
		{HelmTemplate, "A template cannot be parsed",
			"Helm parses every template before it renders any, so no release of the chart can be installed.",
			"Correct the action. Templates have Sprig's functions and Helm's own, but cannot read the environment.", false},
		{HelmRender, "A chart fails with these values",
			"A template calls required or fail, reads below a value that is not set, or gives a function the wrong type. It is a warning where a real install may know more: through lookup, a CRD or an external value.",
			"Set or correct the value, or guard its use in the template.", false},
		{HelmSchema, "A chart's values.schema.json refuses a value",
			"Helm checks the merged values against the schema of the chart and of each enabled subchart, and installs nothing if one fails.",
			"Correct the value, or the schema.", false},
	}
}
