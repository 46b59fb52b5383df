// Package awsrules checks final objects for what the AWS controllers accept.
// The API server reads none of these parameters and annotations, so a mistake
// in them would otherwise show only in a controller's events.
package awsrules

import (
	"strings"
	"sync"

	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/report"
)

// The provisioners and annotation prefixes of the controllers.
const (
	EBS         = "ebs.csi.aws.com"
	EBSAutoMode = "ebs.csi.eks.amazonaws.com"
	EFS         = "efs.csi.aws.com"
	IRSAPrefix  = "eks.amazonaws.com/"
	ALBPrefix   = "alb.ingress.kubernetes.io/"
)

// Check applies the rules. together says that the objects are surely deployed to one cluster.
func Check(objects []*kube.Object, together bool, log *report.Log) {
	log = log.Alike()
	known := sync.OnceValue(func() storage { return storageIn(objects) })
	for _, o := range objects {
		switch {
		case o.Kind == "NodePool" && strings.HasPrefix(o.APIVersion, "karpenter.sh/"):
			checkNodePool(o, log)
		case o.Typed == nil:
		case o.Kind == "Service":
			checkNLB(o, log)
		case o.Kind == "VolumeAttributesClass":
			checkAttributesClass(o, log)
		case o.Kind == "PersistentVolume":
			checkEFSVolume(o, log)
		case o.Kind == "StorageClass":
			checkClass(o, known, log)
		case o.Kind == "ServiceAccount":
			checkAccount(o, log)
		}
	}
	checkIngresses(objects, together, log)
}
