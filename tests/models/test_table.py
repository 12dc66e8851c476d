"""We load litellm's table of models ourselves, to hold it once."""

import json
import os
import subprocess
import sys

from recado_core.process.litellm_setup import litellm

ITS_OWN = "import json, litellm; print(json.dumps(litellm.model_cost))"


def test_the_table_is_the_one_that_litellm_would_load():
    from litellm.litellm_core_utils.get_model_cost_map import GetModelCostMap

    assert os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] == "True"  # the child inherits it
    theirs = json.loads(subprocess.check_output([sys.executable, "-c", ITS_OWN]))
    ours = GetModelCostMap.loaded_model_cost_map()
    assert [name for name in {*ours, *theirs} if ours.get(name) != theirs.get(name)] == []
    assert litellm.model_cost.keys() >= theirs.keys()
