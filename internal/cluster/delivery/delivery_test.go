package delivery_test

import (
	"testing"

	"github.com/slipway/slipway/internal/compile"
	"github.com/slipway/slipway/internal/testing/fleettest"
)

func TestMistakes(t *testing.T) {
	const (
		source   = `repoURL: "https://git.example.com/fleet", path: dist`
		flux     = "flux: {" + source + "}"
		argo     = "argocd: {" + source + "}"
		external = "chart: ./web, values: {password: !external }"
	)
	for _, test := range []struct{ name, delivery, release, want string }{
		{"Flux", flux, "chart: ./web", ""},
		{"Argo CD takes Git's short address", `argocd: {repoURL: "git@git.example.com:fleet", path: .}`, "chart: ./web", ""},
		{"both", flux + ", " + argo, "chart: ./web", "error[schema/invalid] a delivery takes flux or argocd, but not both"},
		{"no path", `flux: {repoURL: "https://git.example.com/fleet"}`, "chart: ./web", "error[schema/required] flux needs the field path"},
		{"Flux does not take it", `flux: {repoURL: "git@git.example.com:fleet", path: dist}`, "chart: ./web",
			"error[schema/invalid] Flux takes a repository as https://, http:// or ssh://"},
		{"no address", "argocd: {repoURL: fleet, path: dist}", "chart: ./web", `error[schema/invalid] repoURL takes the address of a Git repository, not "fleet"`},
		{"credentials", `flux: {repoURL: "https://ada:horse@git.example.com/fleet", path: dist}`, "chart: ./web",
			"error[schema/invalid] repoURL holds credentials, which would be written to the output"},
		{"a path outside", `flux: {repoURL: "https://git.example.com/fleet", path: ../dist}`, "chart: ./web",
			`error[schema/invalid] path takes a folder from the top of the repository, not "../dist"`},
		{"HEAD", "flux: {" + source + ", revision: HEAD}", "chart: ./web", "error[schema/invalid] Flux does not follow HEAD"},
		{"a range", "argocd: {" + source + ", revision: ^1}", "chart: ./web", `error[schema/invalid] revision takes a branch, a tag or a commit, not "^1"`},
		{"a bad Secret", flux, "chart: ./web, valuesSecret: Web", `error[schema/invalid] valuesSecret takes a name of lower-case letters, digits and -, not "Web"`},
		{"an external value", flux, external + ", valuesSecret: web", ""},
		{"with no Secret", flux, external,
			"error[flux/delivery] release web has a value that is supplied at install time, and Flux has no Secret to read it from"},
		{"under Argo CD", argo, external + ", valuesSecret: web",
			"error[argocd/delivery] release web has a value that is supplied at install time, but Argo CD takes no values from a Secret"},
		{"a version in a label", flux, "chart: ./web, values: {labelled: true}",
			"warning[flux/delivery] Flux adds + and the commit to the version of chart web, and a label cannot hold a +"},
	} {
		t.Run(test.name, func(t *testing.T) {
			fleet := fleettest.Files{
				"web/Chart.yaml":       "{apiVersion: v2, name: web, version: 1.0.0}",
				"web/values.yaml":      "{password: '', labelled: false}",
				"web/templates/a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n{{ if .Values.labelled }}  labels: {chart: web-{{ .Chart.Version }} }{{ end }}",
				"prod.yaml":            fleettest.Declare("Cluster", "prod", "eks: {nodeGroups: [{name: a}]}, delivery: {"+test.delivery+"}, releases: [{"+test.release+"}]"),
			}.Compile(t, compile.Options{})
			got := ""
			for _, d := range fleet.Diagnostics(true) {
				got += string(d.Severity) + "[" + string(d.Code) + "] " + d.Message
			}
			fleettest.Expect(t, "findings", got, test.want)
		})
	}
}
