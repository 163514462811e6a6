# For `promtool test rules`. Node 1 leads a sound shard, and all that can go wrong does on node 2.
rule_files: [../../cli/monitor/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="ikada",instance="1"}', values: 1x120}
      - {series: 'up{job="ikada",instance="2"}', values: 1x79 0x40}
      - {series: 'ikada_worker_up{node="1"}', values: 1x120}
      - {series: 'ikada_worker_up{node="2"}', values: 1x79 0x40}
      - {series: 'ikada_ready{node="1"}', values: 1x120}
      - {series: 'ikada_ready{node="2"}', values: 1x79 0x40}
      - {series: 'ikada_has_leader{node="1",shard="0"}', values: 1x120}
      - {series: 'ikada_has_leader{node="2",shard="0"}', values: 0x120}
      - {series: 'ikada_has_leader{node="2",shard="1"}', values: 1x79 0x40}
      - {series: 'ikada_leader_changes_total{node="1",shard="0"}', values: 1x99 2x20}
      - {series: 'ikada_leader_changes_total{node="2",shard="1"}', values: 1x79 2+1x40}
      - {series: 'ikada_follower_up{follower="2"}', values: 1x79 0x40}
      - {series: 'ikada_follower_up{follower="3"}', values: 1x120}
      - {series: 'ikada_follower_lag_entries{follower="2"}', values: 0x79 200000x40}
      - {series: 'ikada_follower_lag_entries{follower="3"}', values: 900x79 200000x40}
      - {series: 'ikada_condition{node="1",condition="healthy"}', values: 1x120}
      - {series: 'ikada_condition{node="2",condition="disk-full"}', values: 0x79 1x40}
      - {series: 'ikada_repairs_total{node="1"}', values: 1x120}
      - {series: 'ikada_repairs_total{node="2"}', values: 0x79 1x40}
      - {series: 'ikada_repairs_total{node="3"}', values: _x80 1x40}
      - {series: 'ikada_disk_bytes{node="2"}', values: 100x120}
      - {series: 'ikada_disk_free_bytes{node="2"}', values: 50x79 5x40}
      - {series: 'ikada_write_seconds_bucket{stage="replied",le="0.098304"}', values: 0+100x79 7990+90x40}
      - {series: 'ikada_write_seconds_bucket{stage="replied",le="0.262144"}', values: 0+100x120}
      - {series: 'ikada_write_seconds_bucket{stage="replied",le="+Inf"}', values: 0+100x120}
      - {series: 'ikada_requests_shed_total{node="2"}', values: 0x79 0+600x40}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 79m, exp_samples: []}
      - expr: count by (alertname, instance, node, shard, follower) (ALERTS{alertstate="firing"})
        eval_time: 120m
        exp_samples:
          - {value: 1, labels: '{alertname="IkadaNoLeader",shard="1"}'}
          - {value: 1, labels: '{alertname="IkadaNodeDown",instance="2"}'}
          - {value: 1, labels: '{alertname="IkadaWorkerStuck",node="2"}'}
          - {value: 1, labels: '{alertname="IkadaFollowerSilent",follower="2"}'}
          - {value: 1, labels: '{alertname="IkadaReplicaUnhealthy",node="2"}'}
          - {value: 1, labels: '{alertname="IkadaReplicaNotReady",node="2"}'}
          - {value: 1, labels: '{alertname="IkadaFollowerLagging",follower="3"}'}
          - {value: 1, labels: '{alertname="IkadaFrequentElections",shard="1"}'}
          - {value: 1, labels: '{alertname="IkadaDamageFound",node="2"}'}
          - {value: 1, labels: '{alertname="IkadaDamageFound",node="3"}'}
          - {value: 1, labels: '{alertname="IkadaDiskFilling",node="2"}'}
          - {value: 1, labels: '{alertname="IkadaSlowWrites"}'}
          - {value: 1, labels: '{alertname="IkadaSheddingRequests",node="2"}'}
  - name: every node is down
    interval: 1m
    input_series:
      - {series: 'up{job="ikada",instance="1"}', values: 0x5}
      - {series: 'up{job="ikada",instance="2"}', values: 0x5}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing",severity="critical"})
        eval_time: 5m
        exp_samples: [{value: 1, labels: '{alertname="IkadaAllNodesDown"}'}]
