package platform_test

import (
	"cmp"
	"flag"
	"testing"

	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/platform/aws/eks"
	"github.com/slipway/slipway/internal/platform/metal"
	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/testing/kubetest"
)

var update = flag.Bool("update", false, "rewrite the expected findings")

// TestSettings runs cases that give an EKS node group as @group, or else a k0s ClusterConfig's @spec and a worker's @node.
func TestSettings(t *testing.T) {
	kubetest.RunCases(t, "testdata/settings.txtar", *update, func(t *testing.T, c kubetest.Case) string {
		log := report.New()
		resolver := &pool.Resolver{Log: log}
		if group, ok := c.Settings["group"]; ok {
			eks.Compile(kubetest.Parse(t, "nodeGroups: [{name: a, "+group+"}]")[0], resolver, version.Assumed(), log)
			return kubetest.Findings(log)
		}
		block := "k0s: {version: v" + cmp.Or(c.Settings["version"], "1.34.1") + "+k0s.0, config: {spec: {" + c.Settings["spec"] + "}}}\n" +
			"nodes: [{name: a, role: controller, address: a}, {name: b, role: controller, address: b}, {name: w, role: worker, address: w, " + c.Settings["node"] + "}]"
		metal.Compile(metal.Input{Spec: kubetest.Parse(t, block)[0], Resolver: resolver, Kubernetes: version.Assumed()}, log)
		return kubetest.Findings(log)
	})
}
