package fit_test

import (
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/fit"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/testing/kubetest"
)

func TestPodReferences(t *testing.T) {
	const noKey = "error[fit/missing-key] Pod web reads the key token, which Secret keys does not have"
	reader := podWithContainer("env: [{name: A, valueFrom: {secretKeyRef: {name: keys, key: token}}}]")
	secret := func(metadata, data string) string {
		return object("v1", "Secret", "name: keys, "+metadata, "stringData: "+data)
	}
	runChecks(t, []checkCase{
		{"a key", with(reader, secret("", "{token: a}")), ""},
		{"a missing key", with(reader, secret("", "{user: a}")), noKey},
		{"unknown keys", with(reader, secret("", "UNKNOWN")), ""},
		{"no keys", with(reader, secret("", "{}")), "warning[fit/missing-key] Pod web reads the key token of Secret keys, which is empty unless something fills it"},
		{"a generated key", with(reader, secret("annotations: {secret-generator.v1.mittwald.de/autogenerate: token}", "{user: a}")), ""},
		{"a merged key", with(reader, secret("", "{user: a}"), object("external-secrets.io/v1", "ExternalSecret", "name: keys", "")), ""},
		{"a missing Secret", with(reader), "warning[fit/missing-object] Pod web refers to Secret keys, which no release of the cluster has in its namespace"},
		{"a provided Secret", with(reader).providing("Secret/default/keys"), ""},
		{"an optional Secret", with(podWithContainer("envFrom: [{secretRef: {name: keys, optional: true}}]")), ""},
		{"what every namespace has", with(pod("serviceAccountName: default, volumes: [{name: a, configMap: {name: kube-root-ca.crt}}]")), ""},
	})
}

func TestAMissingAccountIsReportedAtItsOldField(t *testing.T) {
	log := report.New()
	fit.Check(with(pod("\n serviceAccount: robot")).cluster(t), log)
	found := log.Diagnostics(report.Options{})
	if len(found) != 1 || found[0].Line != 2 {
		t.Errorf("want one finding at line 2, got %s", found)
	}
}

func TestServicePorts(t *testing.T) {
	const (
		http    = "{name: a, port: 80, targetPort: http}, "
		noHTTPS = "[fit/port] Service web targets the TCP port named https, which its pods do not have"
		noPeers = "[fit/port] Service web targets the TCP port named peers, which its pods do not have"
	)
	server := podWithContainer("ports: [{name: http, containerPort: 8080}, {name: metrics, containerPort: 9090}]")
	service := func(spec string) string {
		return object("v1", "Service", "name: web", "spec: {selector: {app: web}, "+spec+"}")
	}
	ingressTo := func(port string) string {
		spec := "spec: {ingressClassName: UNKNOWN, defaultBackend: {service: {name: web, port: {" + port + "}}}}"
		return object("networking.k8s.io/v1", "Ingress", "name: web", spec)
	}
	spare := service("ports: [" + http + "{name: b, port: 443, targetPort: https}]")
	runChecks(t, []checkCase{
		{"a named port", with(server, service("ports: ["+http+"]")), ""},
		{"a number that no container lists", with(server, service("ports: [{port: 1}]")), ""},
		{"the only port", with(server, service("ports: [{port: 80, targetPort: peers}]")), "error" + noPeers},
		{"the only port of a headless Service", with(server, service("clusterIP: None, ports: [{port: 80, targetPort: peers}]")), "warning" + noPeers},
		{"a spare port", with(server, spare), "warning" + noHTTPS},
		{"a spare port beside a number", with(server, service("ports: [{name: a, port: 8080}, {name: b, port: 443, targetPort: https}]")), "warning" + noHTTPS},
		{"a spare port that an Ingress uses", with(server, spare, ingressTo("name: b")), "error" + noHTTPS},
		{"a spare port that an Ingress leaves", with(server, spare, ingressTo("number: 80")), "warning" + noHTTPS},
		{"a typo", with(server, service("ports: ["+http+"{name: b, port: 90, targetPort: metrcs}]")),
			"error[fit/port] Service web targets the TCP port named metrcs, which its pods do not have"},
		{"another protocol", with(server, service("ports: ["+http+"{name: b, port: 90, targetPort: metrics, protocol: UDP}]")),
			"error[fit/port] Service web targets the UDP port named metrics, which its pods do not have"},
		{"unknown ports", with(podWithContainer("ports: UNKNOWN"), spare), ""},
		{"no pods", with(spare), "warning[fit/no-pods] Service web selects app=web, which no pods of the cluster have in its namespace"},
		{"provided pods", with(spare).providing("Deployment/web"), ""},
		{"ingress-nginx takes the pods' port", with(server, service("ports: [{port: 80, targetPort: 8080}]"), strings.Replace(ingressTo("number: 8080"), "UNKNOWN", "public", 1), object("networking.k8s.io/v1", "IngressClass", "name: public", "spec: {controller: k8s.io/ingress-nginx}")),
			"warning[fit/port] Ingress web sends traffic to port 8080 of Service web, which has no such port"},
		{"an Ingress to the pods' port", with(server, service("ports: ["+http+"]"), ingressTo("number: 8080")),
			"error[fit/port] Ingress web sends traffic to port 8080 of Service web, which has no such port"},
	})
}

func TestScaleTargets(t *testing.T) {
	scaling := func(kind string) setup {
		spec := "spec: {maxReplicas: 2, metrics: [{type: Resource, resource: {name: cpu, target: {type: AverageValue, averageValue: 1}}}], scaleTargetRef: {apiVersion: apps/v1, name: web, kind: " + kind + "}}"
		return with(controller("Deployment", ""), object("autoscaling/v2", "HorizontalPodAutoscaler", "name: web", spec))
	}
	runChecks(t, []checkCase{
		{"a Deployment", scaling("Deployment"), ""},
		{"in lower case", scaling("deployment"), ""},
		{"in mixed case", scaling("Statefulset"), "error[fit/scale-target] HorizontalPodAutoscaler web cannot scale a Statefulset"},
		{"a DaemonSet", scaling("DaemonSet"), "error[fit/scale-target] HorizontalPodAutoscaler web cannot scale a DaemonSet"},
		{"a missing one", scaling("StatefulSet"), "warning[fit/missing-object] HorizontalPodAutoscaler web refers to StatefulSet web, which no release of the cluster has in its namespace"},
	})
}

func TestTwoReleases(t *testing.T) {
	settings := object("v1", "ConfigMap", "name: settings", "")
	hook := object("v1", "ConfigMap", "name: settings, annotations: {helm.sh/hook: pre-install}", "")
	class := storageClass("provisioner: example.com/a")
	user := claim("accessModes: [ReadWriteOnce], storageClassName: fast")
	for _, c := range []struct {
		name, first, second string
		dependsOnFirst      bool
		want                string
	}{
		{"one object in both", settings, settings, false, "error[fit/two-owners] releases app and other of the cluster both own ConfigMap settings"},
		{"one hook in both", hook, hook, false, ""},
		{"a class without dependsOn", class, user, false,
			"warning[fit/missing-dependency] release other uses the storage class fast of release app, but does not depend on it"},
		{"a class with dependsOn", class, user, true, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			cluster := with(c.first).cluster(t)
			other := &fit.Release{Name: "other", Objects: kubetest.Valid(t, c.second)}
			other.After = map[*fit.Release]bool{cluster.Releases[0]: c.dependsOnFirst}
			cluster.Releases = append(cluster.Releases, other)
			log := report.New()
			fit.Check(cluster, log)
			kubetest.Expect(t, log, c.want)
		})
	}
}

func TestCheckAloneReportsNothingAsAbsent(t *testing.T) {
	settings := object("v1", "ConfigMap", "name: settings", "data: {a: b}")
	reader := pod("serviceAccountName: robot, volumes: [{name: v, configMap: {name: settings, items: [{key: c, path: c}]}}]")
	log := report.New()
	fit.CheckAlone(fit.Alone{Release: &fit.Release{Objects: kubetest.Valid(t, settings, reader)}}, log)
	kubetest.Expect(t, log, "error[fit/missing-key] Pod web reads the key c, which ConfigMap settings does not have")
}

func TestBesideUncheckedPartsOnlyATypoIsMissing(t *testing.T) {
	const typo = "warning[fit/missing-object] Pod web refers to Secret shop-kyes, which is not among the objects"
	secret := func(name string) string { return object("v1", "Secret", "name: "+name, "") }
	external := func(name string) string { return object("external-secrets.io/v1", "ExternalSecret", "name: "+name, "") }
	for _, c := range []struct {
		name, reads string
		others      []string
		want        string
	}{
		{"of an object", "shop-kyes", []string{secret("shop-keys")}, typo},
		{"of one that is made", "shop-kyes", []string{external("shop-keys")}, typo},
		{"both are there", "shop-kyes", []string{secret("shop-keys"), external("shop-kyes")}, ""},
		{"another name", "database", []string{secret("shop-keys")}, ""},
		{"another namespace", "shop-kyes", []string{secret("shop-keys, namespace: kube-system")}, ""},
		{"a series of numbers", "db-1-keys", []string{secret("db-2-keys")}, ""},
		{"a series of letters", "keys-a", []string{secret("keys-b")}, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			reader := podWithContainer("envFrom: [{secretRef: {name: " + c.reads + "}}]")
			cluster := with(append(c.others, reader)...).cluster(t)
			cluster.Incomplete = true
			log := report.New()
			fit.Check(cluster, log)
			kubetest.Expect(t, log, c.want)
		})
	}
}
