# Servers that want TLS and a token. Build the image from deploy/Dockerfile, then:
#
#   kubectl create secret tls offstage-tls --cert server.pem --key server.key
#   kubectl create secret generic offstage-token --from-file token
#   kubectl apply --filename deploy/kubernetes.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: offstage
  labels:
    app.kubernetes.io/name: offstage
spec:
  replicas: 2
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: offstage
  template:
    metadata:
      labels:
        app.kubernetes.io/name: offstage
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      automountServiceAccountToken: false
      # The drain, and 2 s to exit.
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: server
          image: offstage:0.2.0
          args:
            - --tls-cert=/run/offstage/tls/tls.crt
            - --tls-key=/run/offstage/tls/tls.key
            - --token-file=/run/offstage/token/token
            - --health-listen=0.0.0.0:50052
            - --metrics-listen=0.0.0.0:9464
            - --log-format=json
            - --drain-timeout=25
            # On the software adapter, all of these come out of the memory limit.
            - --job-memory=2048
            - --cache-size=1024
            - --gpu-cache-size=1024
            # A container that runs out of memory may be killed whole, so decoders and the largest job must fit too.
            - --max-imports=4
            - --limit=decoder_bytes=1536MiB
            - --limit=held_bytes=3GiB
            - --limit=message_bytes=16MiB
          ports:
            - name: grpc
              containerPort: 50051
            - name: health
              containerPort: 50052
            - name: metrics
              containerPort: 9464
          # The kubelet's probes cannot use TLS, so they have a plain port that answers nothing else.
          startupProbe:
            grpc:
              port: 50052
              service: liveness
            periodSeconds: 1
            failureThreshold: 120
          livenessProbe:
            grpc:
              port: 50052
              service: liveness
            periodSeconds: 10
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            grpc:
              port: 50052
              service: readiness
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests:
              cpu: "4"
              memory: 16Gi
            limits:
              memory: 16Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: tls
              mountPath: /run/offstage/tls
              readOnly: true
            - name: token
              mountPath: /run/offstage/token
              readOnly: true
            - name: cache
              mountPath: /var/cache/offstage
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: tls
          secret:
            secretName: offstage-tls
        - name: token
          secret:
            secretName: offstage-token
        - name: cache
          emptyDir:
            sizeLimit: 4Gi
        - name: tmp
          emptyDir: {}
---
# It spreads connections, not calls. One client reaches several servers only through a proxy that speaks HTTP/2.
apiVersion: v1
kind: Service
metadata:
  name: offstage
  labels:
    app.kubernetes.io/name: offstage
spec:
  selector:
    app.kubernetes.io/name: offstage
  ports:
    - name: grpc
      port: 50051
      targetPort: grpc
