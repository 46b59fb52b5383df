package metal_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/emit/k0sctl"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/platform/metal"
	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/parse"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
	"github.com/slipway/slipway/nodes"
)

var profiles = map[string]nodes.Profile{
	"batch": {Labels: map[string]string{"workload": "batch", "disk": "hdd"}, Annotations: map[string]string{"note": "n"},
		Taints: []nodes.Taint{{Key: "dedicated", Value: "batch", Effect: nodes.NoSchedule}}},
	"large": {Annotations: map[string]string{"a": strings.Repeat("x", 131000)}},
}

func compileTree(spec *tree.Node, log *report.Log) *metal.Cluster {
	r := &pool.Resolver{Profiles: pool.Profiles{}, Prefix: "x.io", Log: log}
	for name, p := range profiles {
		r.Profiles[name] = pool.ReadProfile((&shape.Encoder{Log: log}).Encode(p), log)
	}
	c := metal.Compile(metal.Input{Name: "edge", Spec: spec, Resolver: r, Kubernetes: version.Assumed()}, log)
	r.ReportMissing()
	return c
}

func compile(text string) (*metal.Cluster, string) {
	log := report.New()
	c := compileTree(parse.Documents("f", text, log)[0].Root, log.For("edge"))
	var lines []string
	for _, d := range log.Diagnostics(report.Options{}) {
		lines = append(lines, fmt.Sprintf("%d %s %s: %s | %s", d.Line, d.Severity, d.Code, d.Message, d.Hint))
	}
	return c, strings.Join(lines, "\n")
}

// isFinding reports whether the findings are just one that begins as wanted, or none where want is "".
func isFinding(findings, want string) bool {
	if want == "" {
		return findings == ""
	}
	return strings.HasPrefix(findings, want) && !strings.Contains(findings, "\n")
}

// second returns a block with a controller, and on line 3 a node with these fields.
func second(fields string) string {
	return "nodes:\n- {name: c, role: controller, address: 192.0.2.1}\n- {" + fields + "}"
}

// worker is second for a valid worker with more fields.
func worker(fields string) string {
	return second("name: w, role: worker, address: 192.0.2.2, " + fields)
}

func TestOneMistakeGivesOneFinding(t *testing.T) {
	for _, c := range []struct{ yaml, want string }{
		{"{}", ""},
		{second("name: w.example.org, role: worker, address: '2001:db8::1'"), ""},
		{second("name: w, role: worker, address: 192.0.2.1, ssh: {port: 2222}"), ""},
		{second("name: w, role: worker, address: ssh_alias, ssh: {user: me@corp.example}"), ""},
		{worker("labels: {node-role.kubernetes.io/worker: '', topology.kubernetes.io/zone: a, node-restriction.kubernetes.io/a: b}"), ""},
		{worker("taints: [{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}, {key: node.kubernetes.io/out-of-service, effect: NoExecute}]"), ""},
		{worker(`installFlags: ['--labels="a=b,node.kubernetes.io/c="', --debug, '--kubelet-extra-args="--max-pods 200"']`), ""},
		{worker("installFlags: [--labels=gpu]"), ""},
		{"k0s: {version: 1.34.1+k0s.0, config: {spec: {api: {port: 6443}}}}", ""},

		{second("name: W1, role: worker, address: h"), `3 error schema/invalid: "W1" cannot be the name of a Node | the kubelet registers it in lower case: write w1`},
		{second("name: c, role: controller, address: 192.0.2.1"), "3 error nodes/repeated-name: there are two nodes named c |"},
		{second("name: w, role: master, address: h"), `3 error schema/enum: role cannot be "master" |`},
		{"nodes: [{name: c, role: controler, address: h}]", `1 error schema/enum: role cannot be "controler" | did you mean controller?`},
		{second("name: w, role: worker"), "3 error schema/required: an item of nodes needs the field address |"},
		{second("name: w, role: worker, address: '::ffff:192.0.2.1', ssh: {port: 22}"), "3 error nodes/repeated-address: the nodes c and w are both at 192.0.2.1:22 |"},
		{second("name: w, role: worker, address: 192.0.2.1, ssh: {port: 70000}"), "3 error schema/range: port takes 1 to 65535, not 70000 |"},
		{second("name: w, role: worker, address: 192.0.2.300"), `3 error schema/invalid: "192.0.2.300" is neither an IP address nor a host name | an IPv4`},
		{second("name: w, role: worker, address: 'h:2222'"), `3 error schema/invalid: "h:2222" is neither an IP address nor a host name | write the address alone, and 2222 as ssh.port`},
		{second("name: w, role: worker, address: -v"), `3 error schema/invalid: "-v" is neither`},
		{worker("ssh: {bastion: {address: me@h}}"), `3 error schema/invalid: "me@h" is neither an IP address nor a host name | write the address alone, and the user`},
		{worker("ssh: {user: -v}"), `3 error schema/invalid: "-v" cannot be an SSH user |`},
		{worker("ssh: {key_path: k}"), "3 error schema/unknown-field: ssh has no field key_path | did you mean keyPath?"},
		{worker("ssh: {keyPath: $HOME/k}"), "3 warning nodes/k0s: the $ in keyPath is plain text: k0sctl will not expand it |"},
		{worker("ssh: {keyPath: '-----BEGIN PRIVATE KEY-----'}"), "3 error schema/invalid: keyPath holds a private key, not the path of one |"},
		{worker("ssh: {openSSH: false, knownHostsPath: k}"), "3 warning nodes/k0s: openSSH is false, but knownHostsPath"},
		{worker("noTaints: true"), "3 error schema/unknown-field: an item of nodes has no field noTaints | a controller+worker always takes workloads"},
		{worker("profile: btach"), "3 error nodes/missing-profile: there is no NodeProfile btach, which is named by w | did you mean batch?"},
		{worker("labels: {a: 1, x.io/a: 2}"), "3 error nodes/key-collision: with the prefix of cluster edge, the label a becomes x.io/a"},
		{worker("labels: {kubernetes.io/hostname: h}"), "3 warning nodes/reserved-key: the label kubernetes.io/hostname belongs to the kubelet"},
		{worker("labels: {k8s.io/a: b}"), "3 warning nodes/reserved-key: the label k8s.io/a is under a domain that Kubernetes keeps for itself |"},
		{worker("taints: [{key: node.kubernetes.io/unschedulable, effect: NoSchedule}]"), "3 warning nodes/reserved-key: the taint node.kubernetes.io/unschedulable belongs to the node controllers"},
		{worker("annotations: {node.alpha.kubernetes.io/ttl: 0}"), "3 warning nodes/reserved-key: the annotation node.alpha.kubernetes.io/ttl belongs to Kubernetes"},
		{worker("profile: large, annotations: {b: " + strings.Repeat("x", 131001) + "}"), ""},
		{worker("profile: large, annotations: {b: " + strings.Repeat("x", 131100) + "}"), "3 error nodes/annotation-size: a node's annotations, its profile's and Slipway's ledger together pass"},
		{worker("annotations: {b: " + strings.Repeat("x", 270000) + "}"), "3 error nodes/annotation-size: the annotations take 270001 bytes"},
		{"nodes:\n- {name: w, role: worker, address: h}", "1 warning nodes/no-controller: cluster edge has no controller, so it gets no k0sctl.yaml |"},
		{second("name: d, role: controller, address: h, profile: batch"), "3 warning nodes/no-kubelet: d is a plain controller"},
		{worker(`installFlags: ['--labels="a=b']`), `3 error nodes/install-flag: the install flag has an unbalanced "`},
		{worker("installFlags: [--labels=node-role.kubernetes.io/worker=]"), "3 error nodes/install-flag: the kubelet exits when it is given the label node-role.kubernetes.io/worker"},
		{worker(`installFlags: ["--kubelet-extra-args='--v=2 --node-labels k8s.io/a=b'"]`), "3 error nodes/install-flag: the kubelet exits when it is given the label k8s.io/a"},
		{worker("installFlags: [--labels=a=b!]"), `3 error nodes/invalid-value: the value "b!" of the label a`},
		{worker("installFlags: [--taints=a=b]"), `3 error nodes/install-flag: --taints takes key=value:Effect, not "a=b" |`},
		{worker("installFlags: [--single]"), "3 error nodes/install-flag: --single makes a cluster of one machine, and this one has 2 |"},
		{worker("installFlags: [--labels=x.io/a=1], labels: {a: 2}"), `3 warning nodes/install-flag: the label x.io/a is "2" here, but k0s registers the Node with "1" |`},
		{"k0s: {version: latest}", `1 error schema/invalid: "latest" is not a version of k0s |`},
		{"k0s: {version: 1.30}", "1 warning nodes/k0s: k0s releases have three numbers and end in +k0s.N, so k0sctl may not find 1.30 |"},
		{"k0s: {config: {network: {}}}", "1 warning nodes/k0s: a k0s ClusterConfig has no field network | the settings of k0s go under config.spec"},
		{"k0s: {config: {spec: {images: {pause: {version: 1.10}}}}}", "1 warning nodes/k0s: 1.10 is read as the number 1.1 |"},
		{"nodes: {name: a}", "1 error schema/type: nodes takes a list, not a map |"},
		{"nodes: [a]", "1 error schema/type: an item of nodes takes a map"},
		{"[]", "1 error schema/type: metal takes a map, not a list |"},
	} {
		_, got := compile(c.yaml)
		if !isFinding(got, c.want) {
			t.Errorf("%.200s\n got %s\nwant %s", c.yaml, got, c.want)
		}
	}
}

func TestPools(t *testing.T) {
	const (
		host    = "kubernetes.io/hostname:n"
		control = host + " node-role.kubernetes.io/control-plane:true node.k0sproject.io/role:control-plane"
	)
	for fields, want := range map[string]string{
		"role: controller":                                                "",
		"role: controller+worker":                                         "map[" + control + "] []",
		"role: controller, installFlags: [--enable-worker]":               "map[" + control + "] [node-role.kubernetes.io/control-plane:NoSchedule]",
		"role: controller, installFlags: [--enable-worker, --no-taints]":  "map[" + control + "] []",
		"role: controller, installFlags: [--enable-worker=false]":         "",
		"role: controller, installFlags: [--single]":                      "map[" + strings.TrimPrefix(control, host+" ") + "] []",
		"role: worker, profile: batch, labels: {disk: 010}":               "map[" + host + " x.io/disk:010 x.io/workload:batch] [dedicated=batch:NoSchedule]",
		"role: worker, installFlags: [--labels, 'a=1,b=2', --labels a=3]": "map[a:3 b:2 " + host + "] []",
		"role: worker, installFlags: ['--taints=a=b:NoExecute']":          "map[" + host + "] [a=b:NoExecute]",
		"role: worker, installFlags: [--enable-cloud-provider]":           "map[" + host + "] [] zoned",
		"role: worker, lables: {a: b}":                                    "map[" + host + "] [] incomplete",
		"role: wroker":                                                    "map[" + host + "] [] incomplete",
	} {
		c, _ := compile("nodes: [{name: n, address: h, " + fields + "}]")
		var got string
		for _, p := range c.Platform.Pools {
			got += fmt.Sprint(pool.Texts(p.Labels), p.Taints)
			if slices.Contains(p.Open, "topology.kubernetes.io/zone") {
				got += " zoned"
			}
			if p.Incomplete {
				got += " incomplete"
			}
		}
		if got != want {
			t.Errorf("%s:\n got %s\nwant %s", fields, got, want)
		}
	}
}

func TestGoValuesResolveAsThePublicResolverDoes(t *testing.T) {
	spec := nodes.Metal{SSH: nodes.SSH{User: "ops", OpenSSH: new(true)}, Nodes: []nodes.Node{
		{Name: "a", Role: nodes.ControllerWorker, Address: "a", InstallFlags: []string{"--labels=flag=1"}, Labels: map[string]string{"empty": ""}},
		{Name: "b", Role: nodes.Worker, Address: "b", Profile: "batch", SSH: nodes.SSH{Port: 2, OpenSSH: new(false)}, Labels: map[string]string{"disk": "ssd"},
			Taints: []nodes.Taint{{Key: "dedicated", Effect: nodes.NoExecute}}}}}
	log := report.New()
	got := compileTree((&shape.Encoder{Log: log}).Encode(spec), log).Nodes()
	want, _ := nodes.Resolver{Profiles: profiles, LabelPrefix: "x.io", SSH: spec.SSH}.ResolveAll(spec.Nodes)
	if !reflect.DeepEqual(got, want) || !log.Empty() {
		t.Errorf(" got %+v\nwant %+v\n%s", got, want, log.Diagnostics(report.Options{}))
	}
}

func TestK0sctl(t *testing.T) {
	c, _ := compile(`
ssh: {user: ops, keyPath: ~/.ssh/edge}
k0s:
  version: v1.34.1+k0s.0
  dynamicConfig: true
  config: {spec: {network: {controlPlaneLoadBalancing: {authPass: "a$b${c}$$"}}, mode: "0755"}}
nodes:
  - {name: "010", role: controller+worker, address: 192.0.2.1, labels: {a: b}}
  - {name: b, role: worker, address: "2001:db8::2", installFlags: ['--labels="a=b"'], ssh: {port: 2222, bastion: {address: jump, keyPath: k}}}
  - {name: c, role: worker, address: c, ssh: {disableMultiplexing: true, bastion: {address: "2001:db8::9", user: j}}}
  - {name: d, role: controller, address: d, ssh: {knownHostsPath: my hosts%, bastion: {address: jump, port: 23, keyPath: "it's"}}}
`)
	const want = `# Generated by Slipway. Edit the Cluster that it came from, not this file.
apiVersion: k0sctl.k0sproject.io/v1beta1
kind: Cluster
metadata:
  name: edge
spec:
  hosts:
    - hostname: "010"
      role: controller+worker
      noTaints: true
      ssh:
        address: 192.0.2.1
        user: ops
        keyPath: ~/.ssh/edge
    - hostname: b
      role: worker
      ssh:
        address: 2001:db8::2
        user: ops
        port: 2222
        keyPath: ~/.ssh/edge
        bastion:
          address: jump
          user: root
          keyPath: k
      installFlags:
        - --labels="a=b"
    - hostname: c
      role: worker
      openSSH:
        address: c
        user: ops
        keyPath: ~/.ssh/edge
        disableMultiplexing: true
        options:
          ProxyJump: j@[2001:db8::9]:22
    - hostname: d
      role: controller
      openSSH:
        address: d
        user: ops
        keyPath: ~/.ssh/edge
        options:
          UserKnownHostsFile: '"my hosts%%"'
          StrictHostKeyChecking: accept-new
          ProxyCommand: ssh -l root -p 23 -o 'UserKnownHostsFile="my hosts%%%%"' -o StrictHostKeyChecking=accept-new -i 'it'\''s' -W '[%h]:%p' jump
  k0s:
    version: v1.34.1+k0s.0
    dynamicConfig: true
    config:
      spec:
        network:
          controlPlaneLoadBalancing:
            authPass: a$$b$${c}$$$$
        mode: "0755"
`
	if got := string(k0sctl.File(c.K0s)); got != want {
		t.Errorf("got\n%s", got)
	}
}

func BenchmarkCompile5000(b *testing.B) {
	var spec nodes.Metal
	for i := range 5000 {
		spec.Nodes = append(spec.Nodes, nodes.Node{Name: fmt.Sprint("n", i), Role: nodes.ControllerWorker, Address: fmt.Sprint("h", i), Profile: "batch",
			Labels: map[string]string{"rack": fmt.Sprint(i % 40), "example.org/disk": "ssd"}})
	}
	n := (&shape.Encoder{}).Encode(spec)
	for b.Loop() {
		compileTree(n, report.New())
	}
}
