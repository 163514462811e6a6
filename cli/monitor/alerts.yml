# Prometheus alert rules for Ikada. They expect the nodes under a scrape job named "ikada".
groups:
  - name: ikada
    rules:
      - alert: IkadaNoLeader
        expr: max by (cluster, shard) (ikada_has_leader) == 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "Shard {{ $labels.shard }} has no leader, and takes no writes."
          description: Bring back a majority of its voters. `ikada status` shows which are missing.

      # With every node down, none is left to say that it has no leader.
      - alert: IkadaAllNodesDown
        expr: max without (instance) (up{job="ikada"}) == 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: No node answers.
          description: Either the whole cluster is down, or Prometheus cannot reach it.

      - alert: IkadaNodeDown
        expr: up{job="ikada"} == 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "The node at {{ $labels.instance }} does not answer."
          description: If it has stopped, the last line of its log names the cause.

      - alert: IkadaWorkerStuck
        expr: ikada_worker_up == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The worker of node {{ $labels.node }} is stuck, or is still starting."
          description: Check the node's disks.

      - alert: IkadaFollowerSilent
        expr: ikada_follower_up == 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "The leader of shard {{ $labels.shard }} does not hear from node {{ $labels.follower }}."
          description: Start that node, mend the network, or run `ikada member replace`.

      - alert: IkadaReplicaUnhealthy
        expr: ikada_condition{condition=~"disk-full|disk-stalled|entries-lost|failed"} == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Node {{ $labels.node }} is in the condition {{ $labels.condition }} in shard {{ $labels.shard }}."
          description: "`ikada status` gives the cause."

      - alert: IkadaReplicaNotReady
        expr: ikada_ready == 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Node {{ $labels.node }} has long been unable to serve shard {{ $labels.shard }}."
          description: Its /readyz gives the cause.

      - alert: IkadaFollowerLagging
        expr: ikada_follower_lag_entries > 100000 and ikada_follower_up == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Node {{ $labels.follower }} cannot keep up with shard {{ $labels.shard }}."
          description: Its disk or its network is slower than the others'.

      - alert: IkadaFrequentElections
        expr: max by (cluster, shard) (increase(ikada_leader_changes_total[15m])) > 5
        labels: {severity: warning}
        annotations:
          summary: "Shard {{ $labels.shard }} keeps changing its leader."
          description: Look for packet loss, and for workers that share their cores.

      # A node that finds damage as it starts has never shown a count of 0.
      - alert: IkadaDamageFound
        expr: increase(ikada_repairs_total[1h]) > 0 or (ikada_repairs_total > 0 unless ikada_repairs_total offset 1h)
        labels: {severity: warning}
        annotations:
          summary: "Node {{ $labels.node }} has found damaged data."
          description: It repairs itself from its peers. Check its disk.

      - alert: IkadaDiskFilling
        expr: ikada_disk_free_bytes / ikada_disk_bytes < 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Less than a tenth is free on the {{ $labels.file }} disk of node {{ $labels.node }}."
          description: Add space, or delete keys.

      - alert: IkadaSlowWrites
        expr: histogram_quantile(0.99, rate(ikada_write_seconds_bucket{stage="replied"}[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One write in a hundred to shard {{ $labels.shard }} takes over 100 ms."
          description: The stages of ikada_write_seconds show where the time goes.

      - alert: IkadaSheddingRequests
        expr: rate(ikada_requests_shed_total[5m]) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Node {{ $labels.node }} is overloaded, and drops {{ $labels.kind }} requests."
          description: Clients slow down and repeat them. ikada_worker_seconds_total shows what is busy.
