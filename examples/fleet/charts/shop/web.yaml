apiVersion: v1
kind: Secret
metadata:
  name: database
stringData:
  PASSWORD: !value databasePassword
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: !value replicas
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels:
        app: web
        azure.workload.identity/use: !if {when: azureClientId, then: "true"}
      annotations:
        checksum/database: !checksum Secret/database
    spec:
      serviceAccountName: !if {when: azureClientId, then: web}
      containers:
        - name: web
          image: !value let.image
          ports:
            - {name: http, containerPort: 8080}
          envFrom:
            - secretRef: {name: database}
          resources: !value resources
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  selector: {app: web}
  ports:
    - {name: http, port: 80, targetPort: http}
--- !if
when: azureClientId
then:
  apiVersion: v1
  kind: ServiceAccount
  metadata:
    name: web
    annotations:
      azure.workload.identity/client-id: !value azureClientId
--- !if
when: ingress.class
then:
  apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata:
    name: web
    annotations: !merge {from: ingress.annotations}
  spec:
    ingressClassName: !value ingress.class
    rules:
      - !each
        in: ingress.hosts
        do:
          host: !value item
          http:
            paths:
              - path: /
                pathType: Prefix
                backend:
                  service: {name: web, port: {name: http}}
