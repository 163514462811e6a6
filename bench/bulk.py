"""The measurements of bench/bulk, which provides the cluster and the package."""

import json
import os
import random
import subprocess
import sys
import time

import ikada


def cpp_rate(count):
    command = ["ikada-bench", "--workload=put", f"--keys={count}", "--seconds=3", "--json"]
    return json.loads(subprocess.check_output(command))["ops_per_s"]


def rate_of(count, work):
    start = time.perf_counter()
    work()
    return count / (time.perf_counter() - start)


def main(count, scratch_path):
    value = "v" * 64
    numbers = random.sample(range(count), count)
    keys = [b"key:%012d" % number for number in numbers]
    pairs = [(key, value.encode()) for key in keys]
    with open(scratch_path, "w") as file:
        file.writelines(f'{{"key":"row:{number:012}","value":"{value}"}}\n' for number in numbers)

    baseline = cpp_rate(count)
    with ikada.connect(os.environ["IKADA_CONFIG"]) as client:
        rates = {
            "C++ put": baseline,
            "Python put_many": rate_of(count, lambda: client.put_many(pairs)),
            "Python get_many": rate_of(count, lambda: client.get_many(keys)),
        }
    load = ["ikada", "load", "--json", scratch_path]
    rates["ikada load"] = rate_of(count, lambda: subprocess.check_output(load))
    for name, rate in rates.items():
        print(f"{name:16} {rate:12,.0f} a second {rate / baseline:6.0%}")


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
