import datetime
import django.db.models.deletion
import django.utils.timezone
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('knowledge', '0001_initial'),
        ('policies', '0001_initial'),
        ('runbooks', '0001_initial'),
        ('support', '0001_initial'),
        ('tickets', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Session',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('agent', models.CharField(help_text='Its domain in the registry.', max_length=50)),
                ('trigger', models.CharField(choices=[('new_ticket', 'New Ticket'), ('handed_back', 'Handed Back'), ('staff', 'Staff asked for a draft'), ('draft_mode', 'The product went into draft mode'), ('customer', 'Customer'), ('kb_unresolved', 'Offered because Ask had no answer'), ('llm_router', 'Offered by the router')], max_length=20)),
                ('status', models.CharField(choices=[('analyzing', 'Analyzing'), ('asking', 'Asking'), ('troubleshooting', 'Troubleshooting'), ('awaiting_approval', 'Awaiting Approval'), ('verifying', 'Verifying'), ('resolved', 'Resolved'), ('escalated', 'Escalated'), ('cancelled', 'Cancelled')], default='analyzing', max_length=20)),
                ('started_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ('ended_at', models.DateTimeField(blank=True, null=True)),
                ('memory', models.JSONField(blank=True, default=dict, help_text='What the agent needs for its next step.')),
                ('read_message_id', models.BigIntegerField(default=0, help_text='The last customer message answered.')),
                ('due_at', models.DateTimeField(blank=True, help_text='Empty while it waits for a person.', null=True)),
                ('lease_until', models.DateTimeField(blank=True, null=True)),
                ('fence', models.PositiveIntegerField(default=0, help_text='Rises with each claim; older ones cannot write.')),
                ('crashes', models.PositiveSmallIntegerField(default=0, help_text='Workers that died in this turn.')),
                ('failed_tries', models.PositiveSmallIntegerField(default=0, help_text='Provider errors in a row.')),
                ('turn_seconds', models.FloatField(default=0, help_text='Work already done in this turn, before a retry.')),
                ('ticket', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='sessions', to='tickets.ticket')),
            ],
            options={
                'ordering': ['id'],
                'indexes': [models.Index(condition=models.Q(('ended_at', None)), fields=['due_at'], name='session_due'), models.Index(condition=models.Q(('ended_at__isnull', False)), fields=['ended_at'], name='session_ended')],
                'constraints': [models.UniqueConstraint(condition=models.Q(('ended_at', None)), fields=('ticket',), name='one_active_session'), models.CheckConstraint(condition=models.Q(models.Q(('ended_at__isnull', False), ('status__in', ['resolved', 'escalated', 'cancelled'])), models.Q(models.Q(('status__in', ['resolved', 'escalated', 'cancelled']), _negated=True), ('ended_at', None)), _connector='OR'), name='session_ends_with_its_status')],
            },
        ),
        migrations.CreateModel(
            name='Check',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('problem_type', models.CharField(max_length=200)),
                ('phase', models.CharField(choices=[('before', 'Before the fix'), ('after', 'After the fix')], max_length=10)),
                ('condition', models.CharField(max_length=500)),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Evidence',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('fix', models.TextField(help_text='The last one given or applied.')),
                ('fixed_at', models.DateTimeField()),
                ('after', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='agents.check')),
                ('before', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='agents.check')),
                ('customer_message', models.ForeignKey(blank=True, help_text='After the fix.', null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='tickets.message')),
            ],
            options={
                'verbose_name_plural': 'evidence',
            },
        ),
        migrations.CreateModel(
            name='MetricTotals',
            fields=[
                ('id', models.PositiveSmallIntegerField(default=1, editable=False, primary_key=True, serialize=False)),
                ('until', models.DateTimeField(default=datetime.datetime(1970, 1, 1, 0, 0, tzinfo=datetime.timezone.utc))),
                ('samples', models.JSONField(default=dict)),
            ],
            options={
                'verbose_name_plural': 'metric totals',
            },
        ),
        migrations.CreateModel(
            name='Chat',
            fields=[
                ('session', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='chat', serialize=False, to='agents.session')),
                ('question', models.TextField()),
                ('is_conversation', models.BooleanField(default=True)),
                ('waiting_for', models.CharField(blank=True, choices=[('answer', 'Answer'), ('feedback', 'Feedback'), ('consent', 'Consent'), ('link', 'Link'), ('confirm', 'Confirm')], max_length=10)),
                ('prompt_id', models.BigIntegerField(blank=True, help_text='The step that it waits on.', null=True)),
                ('draft', models.JSONField(blank=True, help_text='With subject, body and category.', null=True)),
                ('result', models.JSONField(blank=True, help_text="A single question's.", null=True)),
                ('outcome', models.CharField(blank=True, choices=[('resolved_by_agent', 'The customer accepted an answer'), ('linked', 'Linked'), ('filed', 'Filed'), ('aborted', 'Aborted'), ('answered', 'Answered')], max_length=20)),
                ('updated_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('customer', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='chats', to=settings.AUTH_USER_MODEL)),
                ('product', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='support.product')),
                ('ticket', models.ForeignKey(blank=True, help_text='Opened from it, or linked.', null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='chats', to='tickets.ticket')),
            ],
            options={
                'ordering': ['pk'],
                'indexes': [models.Index(condition=models.Q(('outcome', '')), fields=['updated_at'], name='chat_open')],
            },
        ),
        migrations.CreateModel(
            name='CaseRun',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('started_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('ended_at', models.DateTimeField(blank=True, null=True)),
                ('stopped_because', models.TextField(blank=True, help_text='Empty if it reached its last case.')),
                ('model_calls', models.PositiveIntegerField(default=0)),
                ('tokens', models.PositiveBigIntegerField(default=0)),
                ('actor', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('product', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='case_runs', to='support.product')),
            ],
            options={
                'ordering': ['id'],
                'constraints': [models.UniqueConstraint(condition=models.Q(('ended_at', None)), fields=('product',), name='one_active_run')],
            },
        ),
        migrations.CreateModel(
            name='Diagnosis',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('feature', models.CharField(blank=True, max_length=200)),
                ('problem_type', models.CharField(blank=True, max_length=200)),
                ('summary', models.TextField(blank=True)),
                ('severity', models.CharField(choices=[('low', 'Low'), ('medium', 'Medium'), ('high', 'High'), ('critical', 'Critical')], max_length=10)),
                ('confidence', models.FloatField()),
                ('possible_causes', models.JSONField(blank=True, default=list)),
                ('other_problems', models.JSONField(blank=True, default=list)),
                ('citations', models.JSONField(blank=True, default=list, help_text='Those that code found in the passages: key, title and quote.')),
                ('grounding_faults', models.JSONField(blank=True, default=list, help_text='What code could not confirm.')),
                ('retrieved', models.JSONField(blank=True, default=list, help_text='Keys of the articles sent, best first.')),
                ('reading', models.CharField(blank=True, help_text="What the customer's reply meant.", max_length=100)),
                ('model', models.CharField(max_length=100)),
                ('band', models.CharField(choices=[('high', 'High'), ('middle', 'Middle'), ('low', 'Low')], max_length=10)),
                ('threshold_high', models.FloatField()),
                ('threshold_low', models.FloatField()),
                ('decision', models.CharField(help_text='What code did with it.', max_length=20)),
                ('created_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ('session', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='diagnoses', to='agents.session')),
            ],
            options={
                'verbose_name_plural': 'diagnoses',
                'ordering': ['id'],
                'constraints': [models.CheckConstraint(condition=models.Q(('confidence__range', (0, 1))), name='confidence_is_a_share')],
            },
        ),
        migrations.CreateModel(
            name='Escalation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('reason', models.CharField(choices=[('low_confidence', 'Low confidence'), ('no_knowledge', 'No articles for this product'), ('ungrounded', 'Answer not backed by an article'), ('questions_exhausted', 'Still unclear after questions'), ('solutions_exhausted', 'Solutions did not help'), ('runbook_exhausted', 'Runbook did not help'), ('tool_failed', 'A tool failed'), ('approval_rejected', 'Action rejected'), ('approval_expired', 'Approval expired'), ('verification_failed', 'Check still fails'), ('unverified_fix', 'Customer says fixed; not verified'), ('human_requested', 'Customer asked for a person'), ('model_requested', 'AI asked for a person'), ('provider_failed', 'Model unavailable'), ('unusable_output', "Model's answer unusable"), ('budget_exhausted', 'Budget used up'), ('policy', 'Always a person, by policy'), ('other_problems', 'Other problems remain'), ('kill_switch', 'Kill switch'), ('ai_off', 'AI off for this product'), ('draft_mode', 'Draft mode'), ('drafted', 'Reply drafted'), ('taken_over', 'Taken over by staff'), ('internal_error', 'Internal error'), ('opened_by_staff', 'Opened for a caller'), ('mail_loop', 'May be a mail loop; not answered'), ('reopened', 'Reopened by a reply'), ('known_issue', 'Linked to a known issue'), ('issue_withdrawn', 'Its known issue was withdrawn')], max_length=30)),
                ('detail', models.TextField(blank=True, help_text='For staff: what exactly happened.')),
                ('summary', models.JSONField(help_text='The hand-off, as it stood when the session ended.')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('actor', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('session', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='escalation', to='agents.session')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.AddField(
            model_name='session',
            name='evidence',
            field=models.OneToOneField(blank=True, null=True, on_delete=django.db.models.deletion.RESTRICT, to='agents.evidence'),
        ),
        migrations.CreateModel(
            name='Interaction',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('customer_message', 'Customer Message'), ('search', 'Search'), ('repair', 'Asked the model to repair its grounding'), ('question', 'Question'), ('solution', 'Solution'), ('answer', "Answer to the customer's question"), ('follow_up', 'Asked whether it helped'), ('step', 'Runbook step'), ('notice', 'Told the customer where things stand')], max_length=20)),
                ('detail', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('diagnosis', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='agents.diagnosis')),
                ('message', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='tickets.message')),
                ('session', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='interactions', to='agents.session')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Mark',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('verdict', models.CharField(choices=[('right', 'Right'), ('wrong', 'Wrong'), ('none_fits', 'Wrong, and no article fits')], max_length=10)),
                ('actor', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('article', models.ForeignKey(blank=True, help_text='The one that it should have found.', null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='knowledge.article')),
                ('diagnosis', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='mark', to='agents.diagnosis')),
                ('event', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='tickets.event')),
            ],
            options={
                'ordering': ['id'],
                'constraints': [models.CheckConstraint(condition=models.Q(('article', None), ('verdict', 'wrong'), _connector='OR'), name='only_a_wrong_mark_names_an_article')],
            },
        ),
        migrations.CreateModel(
            name='ModelCall',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('purpose', models.CharField(max_length=30)),
                ('model', models.CharField(max_length=100)),
                ('input_tokens', models.PositiveIntegerField(default=0)),
                ('cache_write_tokens', models.PositiveIntegerField(default=0)),
                ('cache_read_tokens', models.PositiveIntegerField(default=0)),
                ('output_tokens', models.PositiveIntegerField(default=0)),
                ('budget_tokens', models.PositiveIntegerField(default=0, help_text='All four, with cache reads at a tenth.')),
                ('seconds', models.FloatField()),
                ('failure', models.CharField(blank=True, max_length=20)),
                ('error', models.CharField(blank=True, max_length=500)),
                ('created_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ('session', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='model_calls', to='agents.session')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='SavedCase',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('text', models.TextField(help_text='What the customer writes. Leave out anything that identifies anyone.')),
                ('expected', models.CharField(blank=True, help_text='The key of the article that answers it. Empty when none does.', max_length=200, verbose_name='right article')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('category', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='support.category')),
                ('product', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='saved_cases', to='support.product')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='CaseResult',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('model', models.CharField(blank=True, help_text='As a diagnosis names it.', max_length=100)),
                ('confidence', models.FloatField(default=0)),
                ('cited', models.CharField(blank=True, help_text='The key of the first citation.', max_length=200)),
                ('grounded', models.BooleanField(default=False, help_text='It quoted a passage, with no fault.')),
                ('decision', models.CharField(blank=True, help_text='Empty until its turn has come.', max_length=20)),
                ('retrieved', models.JSONField(blank=True, default=list, help_text='Keys of the articles sent, best first.')),
                ('failure', models.TextField(blank=True, help_text='Why it says nothing of how well the AI diagnoses.')),
                ('run', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='results', to='agents.caserun')),
                ('case', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='results', to='agents.savedcase')),
            ],
            options={
                'ordering': ['id'],
                'constraints': [models.UniqueConstraint(fields=('run', 'case'), name='one_result_a_case')],
            },
        ),
        migrations.CreateModel(
            name='Suggestion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('body', models.TextField()),
                ('citations', models.JSONField(blank=True, default=list, help_text='Each with key, title and quote.')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('outcome', models.CharField(choices=[('pending', 'Waiting for staff'), ('sent', 'Sent as it was'), ('edited', 'Edited and sent'), ('discarded', 'Discarded'), ('unused', 'Not used')], default='pending', max_length=10)),
                ('decided_at', models.DateTimeField(blank=True, db_index=True, null=True)),
                ('decided_by', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('diagnosis', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='agents.diagnosis')),
                ('editor', models.ForeignKey(blank=True, help_text='Who has it in their reply box. Their next reply counts as this one.', null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('message', models.OneToOneField(blank=True, help_text='As it was sent.', null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='tickets.message')),
                ('session', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='suggestion', to='agents.session')),
            ],
            options={
                'ordering': ['id'],
                'constraints': [models.CheckConstraint(condition=models.Q(models.Q(('message__isnull', False), ('outcome__in', ['sent', 'edited'])), models.Q(models.Q(('outcome__in', ['sent', 'edited']), _negated=True), ('message', None)), _connector='OR'), name='sent_suggestion_has_its_message')],
            },
        ),
        migrations.CreateModel(
            name='ToolCall',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('source', models.CharField(choices=[('model', 'Model'), ('runbook', 'Runbook'), ('check', 'Check')], max_length=10)),
                ('tool_key', models.CharField(max_length=100, verbose_name='tool')),
                ('arguments', models.JSONField(blank=True, default=dict)),
                ('justification', models.TextField(blank=True, help_text="The model's, for people. The gate never sees it.")),
                ('idempotency_key', models.UUIDField(default=uuid.uuid4, editable=False)),
                ('fingerprint', models.CharField(blank=True, max_length=64)),
                ('description', models.CharField(blank=True, max_length=500)),
                ('risk', models.CharField(blank=True, choices=[('low', 'Low: runs at once'), ('medium', 'Medium: the customer consents first'), ('high', 'High: staff approve first')], max_length=10)),
                ('read_only', models.BooleanField(default=False)),
                ('ruling', models.CharField(choices=[('run', 'It may run at once.'), ('needs_consent', 'The customer must consent.'), ('needs_approval', 'Staff must approve.'), ('over_budget', 'The session has used its tool calls.'), ('unknown', 'There is no such tool.'), ('other_product', 'The tool is not enabled for this product.'), ('off', 'The tool is switched off.'), ('not_permitted', "The product has not granted the tool's permission."), ('only_drafting', 'A draft may use only low-risk tools that change nothing.'), ('unconfirmed', 'The customer has not signed in.'), ('bad_arguments', 'The arguments do not fit the tool.'), ('repeat', 'The same change has already been sent.'), ('declined', 'The customer has already declined this.')], max_length=20)),
                ('status', models.CharField(choices=[('awaiting_consent', "Waiting for the customer's consent"), ('awaiting_approval', 'Waiting for approval'), ('approved', 'About to run'), ('started', 'Sent; the outcome is unknown so far'), ('succeeded', 'Succeeded'), ('failed', 'Failed'), ('unknown', 'Sent; the outcome is unknown'), ('refused', 'Refused by the gate'), ('declined', 'Declined by the customer'), ('rejected', 'Rejected by staff'), ('expired', 'Not decided in time'), ('cancelled', 'Cancelled')], max_length=20)),
                ('decider_could_approve', models.BooleanField(default=False, help_text='At the time; permissions change.')),
                ('result', models.JSONField(blank=True, null=True)),
                ('verdict', models.CharField(choices=[('passed', 'Passed'), ('failed', 'Failed'), ('inconclusive', 'Inconclusive')], default='inconclusive', max_length=15)),
                ('error', models.CharField(blank=True, help_text='Why it did not run, or did not succeed.', max_length=500)),
                ('created_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ('decided_at', models.DateTimeField(blank=True, null=True)),
                ('started_at', models.DateTimeField(blank=True, null=True)),
                ('finished_at', models.DateTimeField(blank=True, db_index=True, null=True)),
                ('decided_by', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('diagnosis', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='agents.diagnosis')),
                ('session', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='tool_calls', to='agents.session')),
                ('tool', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='policies.tool')),
            ],
            options={
                'ordering': ['id'],
                'indexes': [models.Index(fields=['status'], name='call_status')],
                'constraints': [models.UniqueConstraint(condition=models.Q(('status__in', ['awaiting_consent', 'awaiting_approval', 'approved', 'started'])), fields=('session',), name='one_open_call')],
            },
        ),
        migrations.AddField(
            model_name='check',
            name='call',
            field=models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='as_check', to='agents.toolcall'),
        ),
        migrations.CreateModel(
            name='Walk',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('outcome', models.CharField(choices=[('under_way', 'Under Way'), ('solved', 'Solved'), ('exhausted', 'Exhausted'), ('abandoned', 'Abandoned for another problem'), ('interrupted', 'Ended with the session')], default='under_way', max_length=15)),
                ('diagnosis', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='agents.diagnosis')),
                ('session', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='walks', to='agents.session')),
                ('version', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='runbooks.version')),
            ],
            options={
                'ordering': ['id'],
                'constraints': [models.UniqueConstraint(condition=models.Q(('outcome', 'under_way')), fields=('session',), name='one_walk_at_a_time')],
            },
        ),
        migrations.CreateModel(
            name='StepRecord',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('step_id', models.CharField(max_length=100)),
                ('outcome', models.CharField(choices=[('waiting', 'Waiting'), ('answered', 'Answered'), ('done', 'Done'), ('not_helped', 'Did not help'), ('check_failed', 'Done, and the check did not pass'), ('declined', 'Declined by the customer'), ('failed', 'The tool failed or was refused'), ('said_fixed', 'The customer says that it works'), ('fixed', 'Fixed, and the check passed'), ('unfinished', 'Unfinished')], default='waiting', max_length=15)),
                ('answer', models.CharField(blank=True, max_length=200)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('call', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='agents.toolcall')),
                ('walk', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='steps', to='agents.walk')),
            ],
            options={
                'ordering': ['id'],
                'constraints': [models.UniqueConstraint(fields=('walk', 'step_id'), name='each_step_once')],
            },
        ),
        migrations.CreateModel(
            name='ArticleRequest',
            fields=[
                ('session', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='article_request', serialize=False, to='agents.session')),
                ('failure', models.TextField(blank=True, help_text='Why there is no article.')),
                ('actor', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL, verbose_name='asked by')),
                ('article', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='knowledge.article')),
                ('ticket', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='article_requests', to='tickets.ticket')),
            ],
            options={
                'verbose_name': 'drafted article',
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='ChatStep',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('customer', 'Customer'), ('activity', 'Activity'), ('result', 'Result'), ('question', 'Question'), ('solution', 'Solution'), ('consent', 'Consent'), ('link', 'Link'), ('draft', 'Draft'), ('notice', 'Notice')], max_length=10)),
                ('text', models.TextField(blank=True)),
                ('citations', models.JSONField(blank=True, default=list, help_text='Key, title, quote; url if from the web.')),
                ('action', models.CharField(blank=True, help_text="The supervisor's, that it belongs to.", max_length=30)),
                ('data', models.JSONField(blank=True, default=dict, help_text='For the agent and staff, never the customer.')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('chat', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='steps', to='agents.chat')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Trial',
            fields=[
                ('session', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='trial', serialize=False, to='agents.session')),
                ('text', models.TextField()),
                ('signed_in', models.BooleanField(default=True, help_text="Whether the customer's identity is confirmed.")),
                ('findings', models.JSONField(blank=True, default=dict, help_text='What the playground shows.')),
                ('category', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='support.category')),
                ('product', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='support.product')),
                ('result', models.OneToOneField(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, to='agents.caseresult')),
                ('run', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='trials', to='agents.caserun')),
            ],
        ),
        migrations.AddConstraint(
            model_name='session',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('evidence', None), ('status', 'resolved'), _negated=True), ('ticket', None), _connector='OR'), name='resolved_session_has_evidence'),
        ),
    ]
