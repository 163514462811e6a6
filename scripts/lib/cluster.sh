# shellcheck shell=bash disable=SC2154 # common.sh sets the variables
# A throwaway cluster under `ikada dev`, which is removed when the sourcing script ends.

PATH=$bin:$PATH
unset IKADA_BENCH_DPDK
declare -A node_pids=()
client_prefix=()

remove_cluster() {
  local own
  mapfile -t own < <(jobs -p)
  ((${#own[@]} == 0)) || kill "${own[@]}" 2>/dev/null || true
  wait
  rm -rf "$cluster"
}

# Runs a command again and again until it succeeds.
await() {
  local deadline=$((SECONDS + 60))
  until "$@"; do
    if ((SECONDS > deadline)) || ! kill -0 "$dev_pid" 2>/dev/null; then
      die "The cluster does not work. Its log:" "$(cat "$cluster/log")"
    fi
    sleep 0.05
  done
}

# Takes flags for `ikada dev`. The port leaves that command's own default free.
start_cluster() {
  check_scratch_folder
  cluster=$(mktemp -d -p "$scratch" ikada.XXXXXX)
  trap remove_cluster EXIT
  export IKADA_CONFIG=$cluster/admin.toml
  ikada dev "$cluster" --port $((20000 + RANDOM % 10000)) "$@" >>"$cluster/log" 2>&1 &
  dev_pid=$!
  await grep -qs 'ikada status$' "$cluster/log"

  local node pid
  while read -r node pid; do
    node_pids[$node]=$pid
  done < <(sed -n 's/^node \([0-9]*\): pid \([0-9]*\)$/\1 \2/p' "$cluster/log")
  read -ra client_prefix <<<"$(sed -n 's/ikada status$//p' "$cluster/log")"
  [[ ! -e $cluster/memif.toml ]] || client_prefix+=(env "IKADA_BENCH_DPDK=$cluster/memif.toml")
}

# Runs a command where it can reach the nodes.
client() { "${client_prefix[@]}" "$@"; }

leader() { client ikada member list | awk '$NF == "leader" { print $1 }'; }

all_healthy() { (($(client ikada status 2>/dev/null | grep -c ' healthy$') == ${#node_pids[@]})); }
await_all_healthy() { await all_healthy; }

kill_node() {
  disown "${node_pids[$1]}" 2>/dev/null || true # or the shell would announce the death
  kill -9 "${node_pids[$1]}"
}

# Uses the command that `ikada dev` printed when the node first ended.
restart_node() {
  await grep -q "^node $1 ended" "$cluster/log"
  local command
  command=$(sed -n "s/^node $1 ended.* again: //p" "$cluster/log")
  bash -c "exec $command" >>"$cluster/log" 2>&1 &
  node_pids[$1]=$!
}
