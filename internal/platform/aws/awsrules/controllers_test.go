package awsrules_test

import (
	"flag"
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/platform/aws/awsrules"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/testing/kubetest"
)

var update = flag.Bool("update", false, "rewrite the expected findings")

func TestControllers(t *testing.T) {
	short := strings.NewReplacer("ALB/", awsrules.ALBPrefix, "NLB/", awsrules.NLBPrefix,
		"TO_WEB", "ingressClassName: alb, defaultBackend: {service: {name: web, port: {number: 80}}}",
		"TO_ACTION", "ingressClassName: alb, defaultBackend: {service: {name: a, port: {name: use-annotation}}}",
		"AN_NLB", "type: LoadBalancer, loadBalancerClass: service.k8s.aws/nlb, ports: [{name: web, port: 80, targetPort: http}]")
	kubetest.RunCases(t, "testdata/controllers.txtar", *update, func(t *testing.T, c kubetest.Case) string {
		log := report.New()
		awsrules.Check(kubetest.Valid(t, short.Replace(strings.Join(c.Documents, "\n---\n"))), true, log)
		return kubetest.Findings(log)
	})
}
