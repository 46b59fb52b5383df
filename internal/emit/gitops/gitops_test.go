package gitops_test

import (
	"flag"
	"os"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/slipway/slipway/internal/emit/gitops"
	"github.com/slipway/slipway/internal/emit/output"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/parse"
	"github.com/slipway/slipway/internal/syntax/tree"
)

var update = flag.Bool("update", false, "rewrite testdata/files.txtar")

func values(text string) *tree.Node {
	return parse.Documents("values.yaml", text, report.New())[0].Root
}

func TestFiles(t *testing.T) {
	cache := &gitops.Release{Name: "cache", Namespace: "data", Chart: "redis", Repository: "oci://example.com/charts/", Version: "1.2.3", Wait: true, Timeout: 90 * time.Second}
	cache.Values = values("resources: null")
	web := &gitops.Release{Name: "web", Namespace: "shop", Folder: "charts/web", Needs: []*gitops.Release{cache}, CreateNamespace: true, RollbackOnFailure: true}
	web.Values = values("text: ${HOME} +argocd:skip-file-rendering")
	api := &gitops.Release{Name: "api", Namespace: "shop", Folder: "native/api", Secret: "api", HasExternal: true, HasOutputs: true}

	flux := gitops.Flux{Cluster: "prod", RepoURL: "ssh://git@example.com/fleet", Revision: "v1.0.0", Output: "deploy/dist", SecretRef: "flux-system"}
	argo := gitops.ArgoCD{Cluster: "Prod_EU", RepoURL: "https://example.com/fleet", Revision: "main", Output: ".", Destination: "prod"}
	archive := &txtar.Archive{}
	for _, files := range [][]output.File{
		output.Under("flux", flux.Files([]*gitops.Release{cache, web, api})),
		output.Under("argocd", argo.Files([]*gitops.Release{cache, web})),
		output.Under("flux-with-no-release", flux.Files(nil)),
		output.Under("argocd-with-no-release", argo.Files(nil)),
	} {
		for _, f := range files {
			archive.Files = append(archive.Files, txtar.File{Name: f.Path, Data: f.Data})
		}
	}
	got := txtar.Format(archive)
	if *update {
		if err := os.WriteFile("testdata/files.txtar", got, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile("testdata/files.txtar"); err != nil || string(got) != string(want) {
		t.Errorf("%v; got:\n%s", err, got)
	}
}
