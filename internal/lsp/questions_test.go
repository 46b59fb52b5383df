package lsp_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/testing/fleettest"
	"github.com/slipway/slipway/internal/testing/lsptest"
)

const (
	prod    = "fleet/prod.yaml"
	azure   = "fleet/azure.yaml"
	web     = "fleet/shop/web.yaml"
	ingress = "fleet/shop/ingress.yaml"
	service = "native/db/templates/service.yaml"
	backup  = "plain/backup.yaml"
	flux    = "flux/apps/db.yaml"
)

// question replaces old in a file by with, in which | is the cursor.
type question struct{ path, old, with, want string }

func ask[T any](t *testing.T, method string, questions []question, judge func(e *editor, text string, result T, want string) string) {
	e := start(t)
	for _, q := range questions {
		t.Run(q.with, func(t *testing.T) {
			at, text := e.at(t, q.path, q.old, q.with)
			var result T
			must(t, e.Ask(t.Context(), method, q.path, at, &result))
			fleettest.Expect(t, q.path, judge(e, text, result, q.want), q.want)
		})
	}
}

type textEdit struct {
	Range   lsptest.Range
	NewText string
}

func TestCompletion(t *testing.T) {
	type item struct{ TextEdit textEdit }
	// A list that ends in "..." is some of the offers.
	ask(t, "completion", []question{
		{prod, "  eks:", "  con|\n  eks:", "context: ,includes: ,..."},
		{prod, "[common]", "[|", "common"},
		{prod, "profile: batch", "profile: |", "batch"},
		{prod, "chart: shop", "chart: s|", "shop"},
		{prod, "replicas: 3", "re|", "replicas: ,public: "},
		{prod, "{tag: v2}", "{tag: v2, |", "repository: "},
		{prod, "replicas: 3", "public: |", "false,true"},
		{prod, "port: 5433", "|", "port: ,auth: ,mode: "},
		{prod, "port: 5433", "mode: |", "primary,replica"},
		{"fleet/db-values.yaml", "user: shop", "user: shop\n  e|", "enabled: "},
		{flux, "port: 5434", "po|rt: 5434", "port,auth,mode"},
		{flux, "  values:", "  valuesF|\n  values:", "valuesFrom: ,..."},
		{azure, "dnsPrefix: azure", "enableR|", "dnsPrefix: ,enableRBAC: ,..."},
		{azure, "mode: System", "mode: |", "System,User,..."},
		{web, "imagePullPolicy: Always", "imagePullPolicy: |", "Always,IfNotPresent,Never"},
		{web, "imagePullPolicy: Always", "live|", "livenessProbe: ,..."},
		{web, "containerPort: 8080}]", "containerPort: 8080, pro|", "protocol: ,..."},
		{web, "!value replicas", "!value |", "replicas,image,public,..."},
		{web, "${image.tag}", "${image.|", "repository,tag"},
		{web, "kind: Deployment", "kind: Da|", "DaemonSet,StatefulSet,..."},
		{ingress, "ingressClassName: alb", "t|", "tls: ,rules: ,..."},
		{service, "  ports:", "  sel|\n  ports:", "selector: ,..."},
		{service, ".Values.auth.user", ".Values.auth.|", "user,enabled"},
		{backup, "every: day", "every: |", "day,week"},
		{backup, "every: day", "every: day\n  |", "keep: "},
		{backup, "every: day", "every: day # ev|", ""},
	}, func(_ *editor, _ string, items []item, want string) string {
		some, isPart := strings.CutSuffix(want, ",...")
		var got []string
		for _, one := range items {
			got = append(got, one.TextEdit.NewText)
		}
		lacks := func(text string) bool { return !slices.Contains(got, text) }
		if isPart && !slices.ContainsFunc(strings.Split(some, ","), lacks) {
			return want
		}
		return strings.Join(got, ",")
	})
}

func TestHover(t *testing.T) {
	type hover struct{ Contents struct{ Value string } }
	ask(t, "hover", []question{
		{prod, "profiles:", "prof|iles:", "profiles: a list\n\nClusterProfiles to start from."},
		{prod, "replicas: 3", "rep|licas: 3", "replicas: an integer, by default 2\n\nHow many pods run."},
		{prod, "port: 5433", "port: 54|33", "port: an integer, by default 5432\n\nThe port that it listens on."},
		{web, "!value replicas", "!value rep|licas", "replicas: an integer, by default 2\n\nHow many pods run."},
		{web, "imagePullPolicy", "|imagePullPolicy", "imagePullPolicy: a string\n\nImage pull policy."},
		{azure, "mode: System", "mo|de: System", "mode: a string\n\nIt takes "},
		{backup, "every", "ev|ery", "every: a string\n\nHow often it runs.\n\nIt takes day or week."},
	}, func(_ *editor, _ string, h hover, want string) string {
		return h.Contents.Value[:min(len(want), len(h.Contents.Value))]
	})
}

func TestDefinition(t *testing.T) {
	ask(t, "definition", []question{
		{web, "!value replicas", "!value rep|licas", "fleet/shop/chart.yaml:8:5"},
		{web, "image.tag", "image.t|ag", "fleet/shop/chart.yaml:9:31"},
		{ingress, "when: public", "when: pub|lic", "fleet/shop/chart.yaml:10:5"},
		{service, ".Values.port", ".Values.p|ort", "native/db/values.yaml:2:1"},
		{prod, "replicas: 3", "|replicas: 3", "fleet/shop/chart.yaml:8:5"},
		{flux, "port: 5434", "p|ort: 5434", "native/db/values.yaml:2:1"},
		{prod, "chart: shop", "chart: sh|op", "fleet/shop/chart.yaml:3:18"},
		{"fleet/profiles.yaml", "../native/db", "../nat|ive/db", "native/db/Chart.yaml:1:1"},
		{prod, "dependsOn: [db]", "dependsOn:\n        - d|b", "fleet/prod.yaml:17:13 fleet/profiles.yaml:13:35"},
		{prod, "[common]", "[com|mon]", "fleet/profiles.yaml:9:18"},
		{prod, "profile: batch", "profile: ba|tch", "fleet/profiles.yaml:3:18"},
		{ingress, "{name: web, port", "{name: w|eb, port", "fleet/shop/web.yaml:19:18"},
		{ingress, "{name: web, port", "{name: d|b, port", "native/db/templates/service.yaml:2:7"},
		{ingress, "Name: alb", "Name: a|lb", "fleet/profiles.yaml:11:31"},
		{"overlay/kustomization.yaml", "../base", "../ba|se", "base/kustomization.yaml:1:1"},
		{web, "Always", "Alw|ays", ""},
	}, func(e *editor, _ string, locations []lsptest.Location, _ string) string {
		var got []string
		for _, at := range locations {
			got = append(got, fmt.Sprintf("%s:%d:%d", e.Path(at.URI), at.Range.Start.Line+1, at.Range.Start.Character+1))
		}
		return strings.Join(got, " ")
	})
}

// Each fix must bring the file back to what was saved.
func TestQuickFixes(t *testing.T) {
	type action struct {
		Title string
		Edit  struct{ Changes map[string][]textEdit }
	}
	ask(t, "codeAction", []question{
		{web, "targetPort", "tagr|etPort", "Change to targetPort"},
		{web, "Always", "Alw|ys", "Change to Always"},
		{web, "kind: Service", "kind: Serv|ce", "Change to Service"},
		{web, "apps/v1", "app|/v1", "Change to apps/v1"},
		{web, "!value replicas", "!value repl|cas", "Change to replicas"},
		{web, "!value replicas", "!valeu| replicas", "Change to !value"},
		{web, "${image.tag}", "${image.t|ga}", "Change to image.tag"},
		{web, "${image.tag}", "${imgae.t|ag}", "Change to image"},
		{web, "8080", `"80|80"`, "Remove the quotes"},
		{prod, "{tag: v2}", "{t|ga: v2}", "Change to tag"},
		{prod, "port: 5433", "pro|t: 5433", "Change to port"},
		{prod, "[common]", "[comm|n]", "Change to common"},
		{"overlay/kustomization.yaml", "../base", "../bsa|e", "Change to ../base"},
		{web, "8080", "80|800", ""},
	}, func(e *editor, text string, actions []action, _ string) string {
		if len(actions) == 0 {
			return ""
		}
		for uri, edits := range actions[0].Edit.Changes {
			lines := strings.Split(text, "\n")
			r := edits[0].Range
			lines[r.Start.Line] = lines[r.Start.Line][:r.Start.Character] + edits[0].NewText + lines[r.Start.Line][r.End.Character:]
			if strings.Join(lines, "\n") != e.saved[e.Path(uri)] {
				return "a wrong fix: " + lines[r.Start.Line]
			}
		}
		return actions[0].Title
	})
}
