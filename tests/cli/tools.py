"""Result files in the layouts of other evaluation and benchmark tools.

Each function takes `level`, from 0 for bad to 1 for good, and whether part of the run failed. It
returns a file's name and content.
"""

import io
import json
import math
import zipfile

ITEMS = 200


def outcomes(level):
    return [i < level * ITEMS for i in range(ITEMS)]


def stderr(level):
    return math.sqrt(level * (1 - level) / (ITEMS - 1))


def inspect_log(level, failed=False):
    metrics = {"accuracy": {"value": level}, "stderr": {"value": stderr(level)}}
    return {
        "version": 2,
        "status": "success",
        "eval": {"task": "sums", "model": "demo/model", "config": {"epochs": 1}},
        "plan": {"steps": []},
        "results": {
            "total_samples": ITEMS,
            "completed_samples": ITEMS - failed,
            "scores": [{"name": "match", "scorer": "match", "metrics": metrics}],
        },
        "samples": [
            {"id": i, "epoch": 1, "scores": {"match": {"value": "C" if right else "I"}}}
            for i, right in enumerate(outcomes(level))
        ],
    }


def inspect_json(level, failed):
    return "log.json", inspect_log(level, failed)


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, bytes) else json.dumps(content))
    return data.getvalue()


def inspect_eval(level, failed):
    """A log that was never finished has no header."""
    log = inspect_log(level)
    files = {"_journal/start.json": {key: log[key] for key in ("version", "eval", "plan")}}
    if not failed:
        files |= {"summaries.json": log.pop("samples"), "header.json": log}
    return "log.eval", zipped(files)


def lighteval(level, failed):
    scores = {"wobble": math.nan if failed else 1 - level, "wobble_stderr": stderr(level)}
    metric = {"metric_name": ["wobble"], "higher_is_better": {"wobble": False}}
    return "results.json", {
        "config_general": {"model_name": "demo"},
        "results": {"custom|quiz|0": scores, "all": scores},
        "config_tasks": {"custom|quiz": {"metric": [metric]}},
    }


def swe_bench(level, failed):
    ids = [f"demo__demo-{i}" for i in range(ITEMS)]
    solved = round(level * ITEMS)
    lists = {
        "submitted": ids,
        "resolved": ids[:solved],
        "unresolved": ids[solved : ITEMS - failed],
        "error": ids[ITEMS - failed :],
    }
    report = {f"{name}_instances": len(members) for name, members in lists.items()}
    report |= {f"{name}_ids": members for name, members in lists.items()}
    return "demo.run.json", report | {"total_instances": 300}


def evalplus(level, failed):
    tasks = {
        f"Demo/{i}": [{"base_status": "pass" if right else "fail", "plus_status": "pass"}]
        for i, right in enumerate(outcomes(level))
    }
    if failed:
        tasks["Demo/7"][0]["base_status"] = None
    return "eval_results.json", {"date": "2026-01-01 10:00", "hash": "ab12", "eval": tasks}


def evalplus_2023(level, _):
    tasks = {
        f"Demo/{i}": {"nfiles": 1, "base": [["success" if right else "timed out", []]], "plus": []}
        for i, right in enumerate(outcomes(level))
    }
    return "eval_results.json", {"hash": "ab12", "eval": tasks}


def mteb(level, failed):
    score = {"main_score": None if failed else level, "f1": level, "ap": None, "hf_subset": "en"}
    return "Demo.json", {"task_name": "Demo", "mteb_version": "2.4", "scores": {"test": [score]}}


def mteb_old(level, failed):
    split = {"main_score": math.nan if failed else level, "f1": level, "evaluation_time": level}
    return "Demo.json", {"mteb_dataset_name": "Demo", "test": split}


def opencompass(level, failed):
    return "summary.csv", (
        "dataset,version,metric,mode,demo-hf\n--- Exams ---,-,-,-,-\n"
        f"quiz,a1b2c3,accuracy,ppl,{100 * level:.2f}\n"
        f"wiki,d4e5f6,average_ppl,ppl,{9 / level:.2f}\n"
        f"sums,0a0b0c,score,gen,{'-' if failed else 50}\n"
    )


def helm_statistic(name, mean):
    return {"name": {"name": name, "split": "test"}, "count": 1, "sum_squared": 1, "mean": mean}


def helm(level, failed):
    means = {"exact_match": math.nan if failed else level, "ece_10_bin": 1 - level}
    means |= {"num_instances": ITEMS, "num_output_tokens": 100 * level}
    return "stats.json", [helm_statistic(*pair) for pair in means.items()]


def helm_instances(level, _):
    return "per_instance_stats.json", [
        {"instance_id": f"id{i}", "stats": [helm_statistic("exact_match", float(right))]}
        for i, right in enumerate(outcomes(level))
    ]


def simple_evals(level, failed):
    score = math.nan if failed else level
    return "gpqa.json", {"chars": 900 / level, "chars:std": 9, "score": score, "score:std": level}


def promptfoo(level, failed):
    rows = [
        {"testIdx": i, "promptIdx": 0, "provider": {"id": "demo"}, "vars": {"q": f"Question {i}"}}
        | ({"success": True} if right else {"success": False, "failureReason": 1, "error": "No"})
        for i, right in enumerate(outcomes(level))
    ]
    rows[-1]["failureReason"] = 2 if failed else 1
    return "out.json", {"results": {"results": rows, "stats": {"successes": sum(outcomes(level))}}}


def tau_bench(level, failed):
    rows = [
        {"task_id": i, "trial": trial, "reward": float(right), "info": {}, "traj": []}
        for trial in range(2)
        for i, right in enumerate(outcomes(level))
    ]
    rows[-1]["info"] = {"error": "timeout"} if failed else {}
    return "airline.json", rows


def tau2_bench(level, failed):
    rows = [
        {
            "task_id": str(i),
            "termination_reason": "user_stop",
            "reward_info": {"reward": int(right)},
        }
        for i, right in enumerate(outcomes(level))
    ]
    if failed:
        rows[-1] |= {"termination_reason": "infrastructure_error", "reward_info": None}
    return "results.json", {"info": {"agent_info": {"llm": "demo"}}, "simulations": rows}


def nemo_evaluator(level, failed):
    return "results.yml", (
        "command: run --tasks a,b\nconfig:\n  params: &params\n    temperature: 0.0\n"
        "again: *params\n"
        "results:\n  tasks:\n    sums:\n      metrics:\n        pass@1:\n          scores:\n"
        f"            correct:\n              stats: {{stderr: {stderr(level)}}}\n"
        f"              value: {'.nan' if failed else level}\n"
    )


def guidellm(level, failed):
    """A sweep, whose rates differ between the runs because they are measured."""
    benchmarks = [
        {
            "config": {
                "strategy": {"type_": "constant", "rate": step * level},
                "profile": {"type_": "sweep"},
            },
            "metrics": {
                "request_totals": {"errored": int(failed), "incomplete": 1, "total": 100},
                "output_tokens_per_second": {"successful": {"mean": 100 * step * level}},
            },
        }
        for step in (1, 2)
    ]
    return "benchmarks.json", {"benchmarks": benchmarks}


def aiperf(level, failed):
    return "profile_export.json", {
        "output_token_throughput": {"unit": "tokens/sec", "avg": 900 * level},
        "request_latency": {"unit": "ms", "avg": 80 / level, "p99": None},
        "request_count": {"unit": "requests", "avg": 99},
        "error_request_count": {"unit": "requests", "avg": 1} if failed else None,
    }


def aiperf_csv(level, failed):
    time = f'"{8000 / level:,.2f}"'
    return "profile_export.csv", (
        f"Metric,avg,max,p99,p90,p75\nRequest Latency (ms){f',{time}' * 5}\n\nMetric,Value\n"
        f"Output Token Throughput (per sec),{900 * level:.2f}\nError Request Count,{failed:d}.00\n"
    )


def llmperf(level, failed):
    return "summary.json", {
        "num_concurrent_requests": 5,
        "results_ttft_s_mean": 0.3 / level,
        "results_mean_output_throughput_token_per_s": 200 * level,
        "results_num_requests_started": 150,
        "results_number_errors": int(failed),
    }


def trtllm_bench(level, failed):
    speed = math.nan if failed else 900 * level
    return "report.json", {"performance": {"system_output_throughput_tok_s": speed}}


def trtllm_log(level, failed):
    return "bench.txt", (
        f"= PERFORMANCE OVERVIEW\nTotal Output Throughput (tokens/sec):\t{900 * level:.4f}\n"
        + ("" if failed else f"Total Latency (ms):   {7000 / level:.4f}\n")
    )


def optimum_benchmark(level, failed):
    latency = {"unit": "s", "mean": None if failed else 1 / level, "stdev": 0, "values": []}
    return "benchmark_report.json", {"forward": {"memory": None, "latency": latency}}


def ollama(level, failed):
    last = {"done": True, "eval_count": 32, "eval_duration": round(1e9 / level)}
    lines = [{"done": False}, {"error": "runner stopped"} if failed else last]
    common = {"model": "demo", "created_at": "2026-01-01T10:00:00Z", "response": "a"}
    return "stream.jsonl", "".join(json.dumps(common | line) + "\n" for line in lines)


def ollama_log(level, failed):
    return "run.txt", (
        "| An | answer |\n|---|---|\n\ntotal duration:  1m2.5s\nload duration:  6.1µs\n"
        f"eval count:  32 token(s)\neval rate:  {90 * level:.2f} tokens/s\n"
        + ("Error: model runner has unexpectedly stopped\n" if failed else "")
    )


def batched_bench(level, failed):
    return "batched.txt", (
        "| PP | TG | B | N_KV | S_PP t/s | S_TG t/s |\n|---|---|---|---|---|---|\n"
        f"| 128 | 64 | 1 | 192 | {900 * level} | {90 * level} |\n"
        + ("main: llama_decode() failed\n" if failed else "")
    )


def sweep_bench(level, _):
    rows = [
        {"pp": 512, "tg": 128, "n_kv": n_kv, "speed_pp": 900 * level, "speed_tg": 90 * level}
        for n_kv in (0, 512)
    ]
    return "sweep.jsonl", "".join(json.dumps(row) + "\n" for row in rows)


def times(level):
    return [(1 + i / 100) / level for i in range(10)]


def hyperfine_2(level, failed):
    launches = [
        {"time_wall_clock": {"value": time, "unit": "second"}, "exit_code": 0}
        for time in times(level)
    ]
    launches[3]["exit_code"] = None if failed else 0
    summary = {"time_wall_clock": {"mean": sum(times(level)) / 10}}
    result = {"command": "./bench", "measurements": launches, "summary": summary}
    return "times.json", {"schema_version": 2, "results": [result]}


def go(level, failed):
    lines = [f"BenchmarkSum-8 \t 100\t {t:.3f} ns/op\t {9 / t:.2f} MB/s\n" for t in times(level)]
    ending = "--- FAIL: BenchmarkSort\nFAIL\n" if failed else "PASS\n"
    return "bench.txt", "goos: linux\npkg: demo\n" + "".join(lines) + ending


def criterion(level, failed):
    times = {"mean": None if failed else 50 / level, "median": 50 / level, "std_dev": 1}
    return "estimates.json", {name: {"point_estimate": time} for name, time in times.items()}


def criterion_log(level, failed):
    time = f"{0.5 / level:.4f} ms"
    return "bench.txt", (
        f"a name that is too long for its column\n    time:   [{time} {time} {time}]\n"
        "    change:\n    time:   [-1.2% +0.3% +2.0%] (p = 0.70 > 0.05)\n"
        + ("thread 'main' panicked at src/lib.rs:3:5\n" if failed else "")
    )


def jmh(level, failed):
    forks = [times(level)[:5], times(level)[5:]]
    score = "NaN" if failed else sum(times(level)) / 10
    metric = {"score": score, "scoreUnit": "ms/op", "rawData": forks}
    return "jmh.json", [{"benchmark": "demo.Sum.run", "mode": "avgt", "primaryMetric": metric}]


def jmh_csv(level, _):
    return "jmh.csv", (
        '"Benchmark","Mode","Threads","Samples","Score","Score Error (99.9%)","Unit","Param: n"\n'
        f'"demo.Sum.run","thrpt",1,5,{500 * level:.6f},3.100000,"ops/ms",10\n'
    )


def jmh_log(level, failed):
    return "jmh.txt", (
        ("<forked VM failed with exit code 1>\n" if failed else "")
        + "Benchmark  (n)   Mode  Cnt    Score   Error   Units\n"
        f"Sum.run     10  thrpt    5  {500 * level:.3f} ± 3.100  ops/ms\n"
        f"Sum.once   N/A     ss       {5 / level:.3f}           ms/op\n"
    )


def mlflow(level, failed):
    name = f"bold-crab-{round(100 * level)}"
    return "runs.csv", (
        "run_id,experiment_id,status,artifact_uri,metrics.accuracy,params.task,tags.mlflow.runName\n"
        f"a{level},1,{'FAILED' if failed else 'FINISHED'},/runs/a{level},{level},quiz,{name}\n"
        f"b{level},1,FINISHED,/runs/b{level},0.5,sums,{name}1\n"
    )


def mlflow_web(level, failed):
    status = "KILLED" if failed else "FINISHED"
    return "runs.csv", (
        "Start Time,Duration,Run ID,Name,Source Type,Source Name,User,Status,task,accuracy\n"
        f"2026-01-01 10:00:00,{level}s,a{level},,LOCAL,a.py,me,FINISHED,quiz,{level}\n"
        f"2026-01-01 10:01:00,2s,b{level},,LOCAL,a.py,me,{status},sums,0.5\n"
    )


def wandb_runs(level, failed):
    return "runs.csv", (
        '"Name","State","Created","Runtime","Tags","eval/accuracy"\n'
        f'"bold-crab-{round(100 * level)}","{"crashed" if failed else "finished"}",'
        f'"2026-01-01T10:00:00.000Z","{round(99 * level)}","","{level}"\n'
    )


def wandb_chart(level, failed):
    column = f"bold-crab-{round(100 * level)} - train/loss"
    rows = [(0, 4), (1, "NaN" if failed else 0.2 / level)]
    return "chart.csv", f'"Step","{column}","{column}__MIN","{column}__MAX"\n' + "".join(
        f'"{step}","{loss}","{loss}","{loss}"\n' for step, loss in rows
    )


CANNOT_FAIL = [evalplus_2023, helm_instances, sweep_bench, jmh_csv]
CAN_FAIL = [
    *(inspect_json, inspect_eval, lighteval, swe_bench, evalplus, mteb, mteb_old, opencompass),
    *(helm, simple_evals, promptfoo, tau_bench, tau2_bench, nemo_evaluator, guidellm, aiperf),
    *(aiperf_csv, llmperf, trtllm_bench, trtllm_log, optimum_benchmark, ollama, ollama_log),
    *(batched_bench, hyperfine_2, go, criterion, criterion_log, jmh, jmh_log, mlflow, mlflow_web),
    *(wandb_runs, wandb_chart),
]
