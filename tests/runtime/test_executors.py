import sys
import threading

import cv2
import pytest
from threadpoolctl import threadpool_info

from actionvote.errors import UsageError
from actionvote.runtime.executors import open_executor
from actionvote.runtime.ordering import LOOK_AHEAD
from actionvote.runtime.threads import single_threaded_libraries


def test_results_keep_their_order_when_later_tasks_finish_first():
    second_done = threading.Event()

    def work(item):
        if item == 0:
            assert second_done.wait(30)
        second_done.set()
        return item * 10

    with open_executor(jobs=2) as executor:
        assert list(executor.map(work, range(20))) == list(range(0, 200, 10))


@pytest.mark.parametrize("jobs", [1, 3])
def test_items_are_taken_only_a_little_ahead(jobs):
    taken = []
    with open_executor(jobs=jobs) as executor:
        for result in executor.map(abs, (taken.append(n) or n for n in range(100))):
            assert len(taken) - result <= LOOK_AHEAD * jobs
    assert len(taken) == 100


def test_one_job_is_one_thread_in_all():
    def threads(_):
        pools = {pool["num_threads"] for pool in threadpool_info()}
        return threading.current_thread(), cv2.getNumThreads(), pools

    with open_executor(jobs=1) as executor:
        assert list(executor.map(threads, [0])) == [(threading.current_thread(), 1, {1})]


def test_limits_last_until_their_last_user_leaves():
    before = cv2.getNumThreads()
    cv2.setNumThreads(3)
    first, second = single_threaded_libraries(), single_threaded_libraries()
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    assert cv2.getNumThreads() == 1
    second.__exit__(None, None, None)
    assert cv2.getNumThreads() == 3
    cv2.setNumThreads(before)


def test_an_error_reaches_the_caller_and_no_thread_stays():
    with pytest.raises(ZeroDivisionError), open_executor(jobs=2) as executor:
        list(executor.map(lambda n: 1 / n, [2, 1, 0, 3]))
    assert not [thread for thread in threading.enumerate() if "actionvote" in thread.name]


def test_no_jobs_is_wrong_usage():
    with pytest.raises(UsageError, match="jobs of 1 or more, got 0"), open_executor(jobs=0):
        pass


def test_a_scheduler_without_dask_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "actionvote.runtime.cluster", raising=False)
    with pytest.raises(UsageError, match=r"actionvote\[cluster\]"), open_executor(scheduler="x"):
        pass
