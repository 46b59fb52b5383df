package kubelet_test

import (
	"flag"
	"testing"

	"github.com/slipway/slipway/internal/kube/kubelet"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/testing/kubetest"
)

var update = flag.Bool("update", false, "rewrite the expected findings")

func TestCases(t *testing.T) {
	kubetest.RunCases(t, "testdata/cases.txtar", *update, func(t *testing.T, c kubetest.Case) string {
		log := report.New()
		objects := kubetest.Valid(t, c.Documents...)
		kubelet.Check(objects, false, log)
		return kubetest.Findings(log)
	})
}
