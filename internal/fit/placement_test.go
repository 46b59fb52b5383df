package fit_test

import (
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/fit"
)

const (
	taintedGroup   = "nodeGroups: [{name: core, taints: [{key: k, effect: NoSchedule}]}]"
	labelledGroup  = "nodeGroups: [{name: core, labels: {disk: ssd, cores: '8'}}]"
	jobsProfile    = "fargateProfiles: [{name: jobs, selectors: [{namespace: 'def*', labels: {'example.com/*': 'batch-?'}}]}]"
	onlyController = "nodes: [{name: c1, role: controller, address: c1, installFlags: [--enable-worker]}]"
	taintedWorker  = "nodes: [{name: w1, role: worker, address: w1, taints: [{key: example.com/gpu, effect: NoSchedule}]}]"
)

func TestGrid(t *testing.T) {
	gpuPod := podWithContainer("resources: {limits: {example.com/gpu: 1}}")
	tolerating := func(key string) string { return pod("tolerations: [{key: " + key + ", operator: Exists}]") }
	batchPod := func(metadata, spec string) string {
		return podWith("labels: {example.com/tier: batch-1}, "+metadata, spec)
	}
	tolerantNamespace := object("v1", "Namespace",
		`name: default, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: '[{"operator": "Exists"}]'}`, "")
	for _, c := range []struct {
		name  string
		setup setup
		// want has the verdict of each pool.
		want string
	}{
		{"a matching label", onEKS(labelledGroup, pod("nodeSelector: {disk: ssd}")), "yes"},
		{"another value", onEKS(labelledGroup, pod("nodeSelector: {disk: hdd}")), "no"},
		{"either term", onEKS(labelledGroup, pod(affinity("{matchExpressions: [{key: disk, operator: DoesNotExist}]}, {matchExpressions: [{key: cores, operator: Gt, values: ['4']}]}"))), "yes"},
		{"an empty term", with(pod(affinity("{}"))), "no"},
		{"an unknown selector", with(pod("nodeSelector: UNKNOWN")), "maybe"},
		{"a zone", with(pod("nodeSelector: {topology.kubernetes.io/zone: a}")), "maybe"},
		{"two zones at once", with(pod("nodeSelector: {topology.kubernetes.io/zone: a}, " + affinity("{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [b]}]}"))), "no"},
		{"a provided label", setup{provides: fit.Provides{NodeLabels: []string{"feature.*"}}, objects: []string{pod("nodeSelector: {feature.example.com/usb: a}")}}, "maybe"},

		{"the EBS driver on Outposts", with(pod("nodeSelector: {topology.ebs.csi.aws.com/outpost-id: a}")), "maybe"},
		{"a typo for that label", with(pod("nodeSelector: {topology.ebs.csi.aws.com/outpostid: a}")), "no"},
		{"the VPC CNI's label", with(pod("nodeSelector: {vpc.amazonaws.com/has-trunk-attached: 'true'}")), "maybe"},
		{"the GPU label in 1.35", onEKS("kubernetesVersion: 1.35\n"+labelledGroup, pod("nodeSelector: {nvidia.com/gpu.present: 'true'}")), "maybe"},
		{"the GPU label in 1.34", onEKS("kubernetesVersion: 1.34\n"+labelledGroup, pod("nodeSelector: {nvidia.com/gpu.present: 'true'}")), "no"},

		{"a taint", onEKS(taintedGroup, pod("")), "no"},
		{"a toleration", onEKS(taintedGroup, tolerating("k")), "yes"},
		{"nodeName passes NoSchedule", onEKS(taintedGroup, pod("nodeName: a")), "maybe"},
		{"a startup taint", onEKS("nodeGroups: [{name: a, taints: [{key: node.cilium.io/agent-not-ready, effect: NoExecute}]}]", pod("")), "maybe"},
		{"a startup taint and another", onEKS("nodeGroups: [{name: a, taints: [{key: ebs.csi.aws.com/agent-not-ready, effect: NoExecute}, {key: k, effect: NoSchedule}]}]", pod("")), "no"},
		{"a DaemonSet's own tolerations", onEKS("nodeGroups: [{name: a, taints: [{key: node.kubernetes.io/unschedulable, effect: NoSchedule}]}]", controller("DaemonSet", "")), "yes"},
		{"a RuntimeClass's toleration", onEKS(taintedGroup, pod("runtimeClassName: a"), object("node.k8s.io/v1", "RuntimeClass", "name: a", "handler: a, scheduling: {tolerations: [{operator: Exists}]}")), "yes"},
		{"an extended resource on EKS", onEKS("nodeGroups: [{name: a, taints: [{key: example.com/gpu, effect: NoSchedule}]}]", gpuPod), "yes"},
		{"an extended resource on k0s", onMetal(taintedWorker, gpuPod), "no"},
		{"the same with its plugin", onMetal(taintedWorker+"\nk0s: {config: {spec: {api: {extraArgs: {enable-admission-plugins: 'NodeRestriction,ExtendedResourceToleration'}}}}}", gpuPod), "yes"},
		{"a Namespace's tolerations", onMetal(taintedWorker, pod(""), tolerantNamespace), "no"},
		{"the same with their plugin", onMetal(taintedWorker+"\nk0s: {config: {spec: {api: {extraArgs: {enable-admission-plugins: PodTolerationRestriction}}}}}", pod(""), tolerantNamespace), "yes"},

		{"master on k0s 1.32", onMetal(onlyController+"\nk0s: {version: v1.32.1+k0s.0}", tolerating("node-role.kubernetes.io/master")), "yes"},
		{"master on k0s 1.33", onMetal(onlyController+"\nk0s: {version: v1.33.1+k0s.0}", tolerating("node-role.kubernetes.io/master")), "no"},
		{"another node's name", onMetal(taintedWorker, pod("nodeName: w2")), "no"},
		{"the name of a single node", onMetal("nodes: [{name: c1, role: controller, address: c1, installFlags: [--single]}]", pod("nodeName: box")), "maybe"},

		{"a NodePool's values", onEKS("{}", pod("nodeSelector: {a: b}"), nodePool("requirements: [{key: a, operator: In, values: [b, c]}]")), "yes"},
		{"at a NodePool's bound", onEKS("{}", pod("nodeSelector: {a: '8'}"), nodePool("requirements: [{key: a, operator: Gte, values: ['8']}]")), "maybe"},
		{"past a NodePool's bound", onEKS("{}", pod("nodeSelector: {a: '9'}"), nodePool("requirements: [{key: a, operator: Lte, values: ['8']}]")), "no"},

		{"Auto Mode", onEKS("autoMode: {}", pod("")), "yes no"},
		{"Auto Mode for an add-on", onEKS("autoMode: {}", tolerating("CriticalAddonsOnly")), "yes yes"},
		{"Auto Mode on arm64", onEKS("autoMode: {}", pod("nodeSelector: {kubernetes.io/arch: arm64}, tolerations: [{operator: Exists}]")), "no yes"},
		{"Auto Mode on spot", onEKS("autoMode: {nodePools: [general-purpose]}", pod("nodeSelector: {karpenter.sh/capacity-type: spot}")), "no"},

		{"Fargate", onEKS(jobsProfile, batchPod("", "")), "yes"},
		{"Fargate and a nodeSelector", onEKS(jobsProfile, batchPod("", "nodeSelector: {a: b}")), "maybe"},
		{"Fargate in another namespace", onEKS(jobsProfile, batchPod("namespace: shop", "")), "no"},
		{"Fargate and a longer value", onEKS(jobsProfile, podWith("labels: {example.com/tier: batch-10}", "")), "no"},
		{"Fargate and an unknown value", onEKS(jobsProfile, podWith("labels: {example.com/tier: UNKNOWN}", "")), "maybe"},
		{"Fargate turned down", onEKS(jobsProfile, batchPod("annotations: {eks.amazonaws.com/compute-type: ec2}", "")), "no"},
		{"Fargate by name", onEKS("fargateProfiles: [{name: a, selectors: [{namespace: '*'}]}, {name: b, selectors: [{namespace: '*'}]}]", podWith("labels: {eks.amazonaws.com/fargate-profile: b}", "")), "no yes"},
		{"Fargate and a DaemonSet", onEKS("fargateProfiles: [{name: a, selectors: [{namespace: default}]}]", controller("DaemonSet", "")), "no"},
	} {
		t.Run(c.name, func(t *testing.T) {
			names := map[fit.Verdict]string{fit.No: "no", fit.Maybe: "maybe", fit.Yes: "yes"}
			_, rows := fit.Grid(c.setup.cluster(t))
			var got []string
			for _, cell := range rows[0].Cells {
				got = append(got, names[cell.Verdict])
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("got %v, want %s: %v", got, c.want, rows[0].Cells)
			}
		})
	}
}

func TestNoPoolIsAnErrorOnlyWithoutDoubt(t *testing.T) {
	const (
		podError   = "error[fit/no-pool] Pod web can run on no node pool of the cluster"
		podWarning = "warning[fit/no-pool] Pod web can run on no node pool of the cluster"
		gpu        = "nodeSelector: {nvidia.com/gpu.present: 'true'}"
	)
	autoPool := nodePool("nodeClassRef: {group: eks.amazonaws.com}, taints: [{key: k, effect: NoSchedule}]")
	ownPool := nodePool("nodeClassRef: {group: karpenter.k8s.aws}, taints: [{key: k, effect: NoSchedule}]")
	autoClass := object("storage.k8s.io/v1", "StorageClass", "name: a", "provisioner: ebs.csi.eks.amazonaws.com")
	fargatePod := podWith("labels: {eks.amazonaws.com/fargate-profile: jobs}", "")
	runChecks(t, []checkCase{
		{"no doubt", onEKS(taintedGroup, pod("")), podError},
		{"no pools", onEKS("{}", pod("")), "warning[fit/no-pool] no pool of the cluster is described, so where its workloads can run is not checked"},
		{"a DaemonSet", onEKS(taintedGroup, controller("DaemonSet", "")), "warning[fit/no-pool] DaemonSet web can run on no node pool of the cluster"},
		{"no replicas", onEKS(taintedGroup, controller("Deployment", "replicas: 0")), "warning[fit/no-pool] Deployment web can run on no node pool of the cluster"},
		{"one replica by default", onEKS(taintedGroup, controller("Deployment", "")), "error[fit/no-pool] Deployment web can run on no node pool of the cluster"},
		{"a RuntimeClass from elsewhere", onEKS(taintedGroup, pod("runtimeClassName: a")).providing("RuntimeClass/a"), podWarning},
		{"a NodePool from elsewhere", onEKS(taintedGroup, pod("")).providing("NodePool/default"), podWarning},
		{"another scheduler and a taint", onEKS(taintedGroup, pod("schedulerName: other")), podWarning},
		{"another scheduler and a label", with(pod("schedulerName: other, nodeSelector: {a: b}")), podError},
		{"a scheduling gate", onEKS(taintedGroup, pod("schedulingGates: [{name: a}]")), podWarning},

		{"a NodePool of Auto Mode", onEKS("{}", pod(""), autoPool), podWarning},
		{"a class of Auto Mode", onEKS(taintedGroup, pod(""), autoClass), podWarning},
		{"a built-in pool by name", with(pod("nodeSelector: {karpenter.sh/nodepool: general-purpose}")), podWarning},
		{"a NodePool of Karpenter", onEKS("{}", pod(""), ownPool), podError},
		{"no built-in pool would do", onEKS("{}", pod("nodeSelector: {a: b}"), autoPool), podError},
		{"built-in pools on", onEKS("autoMode: {}", pod(""), autoPool), ""},
		{"built-in pools off", onEKS("autoMode: {nodePools: []}", pod(""), autoPool), podError},

		{"Fargate's label", onEKS(taintedGroup, fargatePod), podWarning},
		{"Fargate's toleration", onEKS(taintedGroup, pod("tolerations: [{key: eks.amazonaws.com/compute-type, operator: Exists}]")), podWarning},
		{"Fargate's label and no selector", onEKS(taintedGroup+"\n"+jobsProfile, fargatePod), podError},

		{"the GPU label and no version", with(pod(gpu)), podWarning},
		{"the GPU label and an old version", onEKS("kubernetesVersion: 1.34\n"+labelledGroup, pod(gpu)), podError},
	})
}
