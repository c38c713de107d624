"""Importing this does what every start of a gateway repeats, once for all that are forked afterwards."""

import gc
from typing import get_args

import uvicorn.protocols.http.auto  # noqa: F401

import gateway.process  # noqa: F401
import tests.forked  # noqa: F401
from gateway.config.models import load_models
from gateway.config.settings import Settings
from gateway.connectors.connector import all_connectors
from gateway.model.readings import Tick
from gateway.model.wording import Language, catalogue
from gateway.monitor.discovery import command_parser
from gateway.monitor.engine import Monitor

all_connectors()
command_parser()
for language in get_args(Language):
    catalogue(language)
Monitor(Settings(), load_models(Settings()), Tick(0, 0, 0))
gc.freeze()  # or each fork's first collection would copy every page
