# The server has these throughout the updates, and so do both revisions.
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast}
provisioner: disk.csi.example.com
allowVolumeExpansion: true
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: slow}
provisioner: disk.csi.example.com
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: disks.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {plural: disks, kind: Disk}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            x-kubernetes-validations:
            - {rule: "!has(oldSelf.tier) || has(self.tier)", message: tier cannot be removed}
            properties:
              zone: {type: string, maxLength: 300, x-kubernetes-validations: [{rule: self == oldSelf, message: zone is immutable}]}
              size: {type: integer, default: 10, x-kubernetes-validations: [{rule: self >= oldSelf, message: size can only grow}]}
              tier: {type: string}
              parts:
                type: array
                maxItems: 8
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name]
                  properties:
                    name: {type: string}
                    format: {type: string, maxLength: 300, x-kubernetes-validations: [{rule: self == oldSelf, message: format is immutable}]}
